// PicoRV32 with as much RAM as the socket has, on the look-ahead port as in the clock counts.
// Addresses from 2^31 up are the two pins.
module measured(input clk, rst, rx, output reg tx);
  (* ram_style = `RAM_STYLE, no_rw_check *) reg [31:0] ram [0:`RAM_WORDS - 1];
  reg [31:0] word;
  reg from_pin, pin;
  wire write;
  wire [3:0] strobes;
  wire [31:0] address, write_data;
  wire [$clog2(`RAM_WORDS) - 1:0] row = address >> 2;

  // The socket has no counters, and their 64-bit carry chains would only slow the peer down.
  picorv32 #(.BARREL_SHIFTER(1), .ENABLE_COUNTERS(0)) core(
    .clk(clk), .resetn(!rst), .mem_ready(1'b1), .mem_rdata({word[31:1], from_pin ? pin : word[0]}),
    .mem_la_write(write), .mem_la_wstrb(strobes), .mem_la_addr(address), .mem_la_wdata(write_data));

  integer lane;
  always @(posedge clk) begin
    if (write && !address[31]) begin
      for (lane = 0; lane < 4; lane = lane + 1)
        if (strobes[lane]) ram[row][8 * lane +: 8] <= write_data[8 * lane +: 8];
    end else word <= ram[row];
    if (write && address[31]) tx <= write_data[0];
    {from_pin, pin} <= {address[31], rx};
  end
endmodule
