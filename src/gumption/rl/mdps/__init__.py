"""Markov decision processes whose transitions are known."""
