"""Named queries of wide implants, whose addresses and numbers lie in memory."""
