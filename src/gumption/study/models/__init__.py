"""Learners, how they are compared, and the one that is kept."""
