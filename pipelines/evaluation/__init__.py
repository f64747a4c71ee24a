"""Judge models against references, opinions and labels, and methods against each other."""
