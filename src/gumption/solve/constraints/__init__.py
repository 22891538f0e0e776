"""Variables, their values, and what must hold between them."""
