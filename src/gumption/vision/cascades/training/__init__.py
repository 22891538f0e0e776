"""Training a cascade: examples and mined backgrounds in, boosted stages out."""
