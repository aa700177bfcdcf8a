"""From cells to rules, and from rules to BDDs."""
