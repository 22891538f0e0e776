"""`gumption tune`: search for settings, and check that they hold up."""
