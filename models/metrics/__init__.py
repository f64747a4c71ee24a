"""Measures of pictures, and of how well scores agree with people."""
