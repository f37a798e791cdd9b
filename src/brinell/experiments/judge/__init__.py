"""Rebuilds the judge that Brinell ships, from simulated machines alone. `make judge` runs it."""
