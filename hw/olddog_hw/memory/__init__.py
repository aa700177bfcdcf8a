"""How the processor's memory is laid out."""
