"""Rating systems, updated from each country's matches one day at a time. No database, network or clock."""
