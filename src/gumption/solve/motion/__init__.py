"""Paths for a robot among obstacles."""
