"""Standings and season odds."""
