"""Training models, and publishing their forecasts."""
