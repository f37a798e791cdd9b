"""Where the monitor's recordings come from."""
