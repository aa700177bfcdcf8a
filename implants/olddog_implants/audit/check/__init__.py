"""What a table's owner should look at: gaps, overlaps, dead rows, and cases that fail."""
