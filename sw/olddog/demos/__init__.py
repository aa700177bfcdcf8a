"""What `olddog demo` runs."""
