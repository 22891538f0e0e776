"""What a racing run shows."""
