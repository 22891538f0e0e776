"""Whom to reach first: a priority for each find, learned on simulated people."""
