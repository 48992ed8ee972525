"""Deriving clubs, matches and ratings from the stored claims."""
