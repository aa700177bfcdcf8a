"""What keeps a server up: its queues, its board, its sources and its log."""
