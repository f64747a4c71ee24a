"""Handing a selection on, in the formats that annotation tools import."""
