"""`diagnose`: from files, folders, manifests or arrays to diagnoses, and perhaps a report."""
