"""People in pictures from a drone, and where they are on the ground."""
