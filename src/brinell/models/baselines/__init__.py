"""The models that the two papers compare themselves with. docs/baselines.md describes them."""
