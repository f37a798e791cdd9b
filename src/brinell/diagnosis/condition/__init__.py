"""The whole machine beside its bearings: levels, everyday faults, and changes from a reference."""
