"""Games for two players, with or without chance."""
