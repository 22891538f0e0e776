"""Search and rescue with drones."""
