"""Knowledge, and what follows from it."""
