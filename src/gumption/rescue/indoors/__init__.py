"""A drone that explores a building with a lidar, and no satellite fix or map."""
