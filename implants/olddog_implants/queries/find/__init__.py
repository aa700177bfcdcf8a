"""`Implant.find`: the regions of inputs that fit terms on inputs and outputs."""
