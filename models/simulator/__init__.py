"""A simulated survey: a seabed, and the water, strobes and sensor that it is seen through."""
