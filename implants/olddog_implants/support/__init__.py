"""Plumbing that any program needs: files, the cache, encodings and optional packages."""
