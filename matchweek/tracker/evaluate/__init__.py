"""Backtests, the live record and tuning."""
