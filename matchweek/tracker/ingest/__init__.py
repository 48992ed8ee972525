"""Bringing data in: downloads, imports, corrections and decisions on clubs."""
