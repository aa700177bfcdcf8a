"""A model in a GGUF file, run by a llama.cpp server that olddog starts and stops."""
