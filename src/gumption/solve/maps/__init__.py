"""Paths on grids."""
