"""Tables whose diagram blows up: foreseeing it, finding a better order, and naming the cause."""
