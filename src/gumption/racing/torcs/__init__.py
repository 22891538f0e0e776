"""The real TORCS, through its SCR server."""
