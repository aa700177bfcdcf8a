"""Shows chats and tasks at a terminal."""
