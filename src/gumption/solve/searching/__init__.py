"""State-space search, written once for built-in problems and for users' own."""
