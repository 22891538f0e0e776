"""What every command shares: errors, run folders, reports, statistics and workers."""
