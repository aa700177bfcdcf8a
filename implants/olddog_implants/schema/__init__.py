"""What an implant's bits mean, and how a query writes them."""
