"""A plan, flown many times in simulation with things going wrong."""
