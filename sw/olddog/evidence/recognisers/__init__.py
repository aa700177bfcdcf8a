"""Find names, numbers, quantities, dates and countries in English text."""
