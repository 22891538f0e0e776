"""Learning and planning with a value for each state and action."""
