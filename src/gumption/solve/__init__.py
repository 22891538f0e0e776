"""Solvers for problems that come as files or as Python objects."""

from gumption.solve.tours.solving import tour

__all__ = ["tour"]
