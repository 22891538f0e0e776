"""Neural networks, and the compilation of the code that trains them."""
