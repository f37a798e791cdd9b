"""A trained model as a judge: one that reads windows, or one that reads measures."""
