"""Questions beyond a single query: whole columns of them, and questions asked backwards."""
