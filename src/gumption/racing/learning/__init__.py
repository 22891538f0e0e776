"""How a driver is cloned, and how it gets faster."""
