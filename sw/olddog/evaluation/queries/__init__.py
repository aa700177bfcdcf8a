"""Questions of one turn with one right query: those about rooms and items, and `--questions`."""
