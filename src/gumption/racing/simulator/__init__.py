"""The built-in car and its range finders, compiled and batched."""
