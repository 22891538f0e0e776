"""What a coordinator gives: a map, a fleet, and what is known of the missing."""
