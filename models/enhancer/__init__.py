"""The physics-guided GAN."""
