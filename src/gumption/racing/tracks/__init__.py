"""Circuits: their shape, where they come from, and their ideal lap."""
