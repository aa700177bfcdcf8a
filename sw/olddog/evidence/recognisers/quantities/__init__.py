"""Numbers, units and their conversions."""
