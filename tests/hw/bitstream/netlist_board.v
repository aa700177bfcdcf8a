// The iCEBreaker's synthesised netlist, `top`, with the ports of the simulated board. `rst` is
// the button. Apart from the flash pins' direction, this sees only what the package's pins show.
module board (
    input clk, rst, uart_rx,
    input [3:0] flash_i,
    output uart_tx, flash_select, flash_clock, quiet,
    output [3:0] flash_o, flash_oe
);
  wire button = !rst, rx = uart_rx, select_low, led;
  wire [3:0] lines;
  top chip (
      .clk12_0__io(clk),
      .button_0__io(button),
      .led_g_0__io(led),
      .uart_0__rx__io(rx),
      .uart_0__tx__io(uart_tx),
      .spi_flash_4x_0__cs__io(select_low),
      .spi_flash_4x_0__clk__io(flash_clock),
      .spi_flash_4x_0__dq__io(lines)
  );

  assign flash_select = !select_low;
  assign flash_o = lines;
  assign flash_oe = {
    chip.\flash_io3.buf0 .OUTPUT_ENABLE, chip.\flash_io2.buf0 .OUTPUT_ENABLE,
    chip.\flash_io1.buf0 .OUTPUT_ENABLE, chip.\flash_io0.buf0 .OUTPUT_ENABLE
  };
  for (genvar n = 0; n < 4; n++) assign lines[n] = flash_oe[n] ? 1'bz : flash_i[n];

  // Quiet when no pin has moved for a while. The power-on reset takes longer than that.
  integer patience = 0;
  assign quiet = patience == 0;
  always @(posedge clk)
    if (rst) patience <= 100000;
    else if (flash_clock || !uart_rx || !uart_tx) patience <= 20000;
    else if (!quiet) patience <= patience - 1;
endmodule

// Yosys has no model of the PLL, so here the pin already has the system's clock rate.
module SB_PLL40_PAD #(parameter FEEDBACK_PATH = "", DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0) (
    input PACKAGEPIN, RESETB, BYPASS,
    output PLLOUTGLOBAL, LOCK
);
  assign PLLOUTGLOBAL = PACKAGEPIN && RESETB && !BYPASS;
  assign LOCK = 1;
endmodule
