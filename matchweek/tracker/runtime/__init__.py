"""The home folder, its locks, logs, clock, schedule, backups and choice of sources."""
