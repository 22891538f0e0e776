"""From a scenario to sorties that are checked, and files that a ground station loads."""
