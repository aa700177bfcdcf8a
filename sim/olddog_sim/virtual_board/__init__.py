"""A simulated board: its whole top level in Verilator, with a UART and a flash chip."""
