"""A board's RAM and flash."""
