"""Replies under `trust="evidence"`: no value is shown unless its whole query has evidence."""
