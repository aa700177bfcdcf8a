"""The routes of OpenAI's API: how each reads a request, and how it spells a reply."""
