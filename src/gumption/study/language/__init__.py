"""N-gram models of text."""
