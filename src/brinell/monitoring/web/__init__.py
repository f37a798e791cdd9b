"""The dashboard, its guard, and the metrics."""
