"""The processor core and its units."""
