"""Reading and writing names, numbers and dates."""
