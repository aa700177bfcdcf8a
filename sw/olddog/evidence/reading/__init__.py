"""From the candidates in a message to one request for each of its questions."""
