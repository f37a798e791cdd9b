"""The models that the two papers compare themselves with. docs/models.md describes them."""
