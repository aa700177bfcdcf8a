"""`olddog lookup --table`: a file with a query in each row, to a CSV file with its answers."""
