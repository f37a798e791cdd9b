"""What every package needs: array types, files, progress, workers, settings and extras."""
