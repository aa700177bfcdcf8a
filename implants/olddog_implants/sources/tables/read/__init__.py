"""From a grid of text to a table of cells, and the values that cells spell."""
