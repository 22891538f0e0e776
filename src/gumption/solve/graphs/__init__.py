"""Routes and cycles in graphs."""
