// The core with the worst memory that its port allows: it stalls at random, and shows noise on
// every clock on which it owes no answer.
module bench (
    input clk, rst,
    input load,  // reads rows.hex and nodes.hex
    input [7:0] stall_chance,  // in 256
    input [8:0] i_payload, input i_valid, output i_ready,
    output [8:0] o_payload, output o_valid, input o_ready,
    output idle,
    output int row_stalls, write_stalls, node_stalls
);
  localparam SIZE = 1 << 16;
  logic [63:0] rows[SIZE];
  logic [89:0] nodes[SIZE];

  wire memory_rows_enable, memory_nodes_enable;
  wire [24:0] memory_rows_row;
  wire [7:0] memory_rows_write_bytes;
  wire [63:0] memory_rows_write_data;
  wire [25:0] memory_nodes_index;
  logic memory_stall, owes_row, owes_node, offered;
  logic [63:0] row;
  logic [89:0] node, noise;
  logic [8:0] offer;
  wire [63:0] memory_rows_data = owes_row && !memory_stall ? row : noise[63:0];
  wire [89:0] memory_nodes_data = owes_node && !memory_stall ? node : noise;

  dut core (.*);

  always @(posedge clk) begin
    memory_stall <= 8'($urandom) < stall_chance;
    noise <= {noise[57:0], $urandom};
    if (load) begin
      $readmemh("rows.hex", rows);
      $readmemh("nodes.hex", nodes);
    end else if (memory_stall) begin
      row_stalls <= row_stalls + owes_row;
      write_stalls <= write_stalls + (memory_rows_write_bytes != 0);
      node_stalls <= node_stalls + owes_node;
    end else begin
      owes_row <= memory_rows_enable && memory_rows_write_bytes == 0;
      owes_node <= memory_nodes_enable;
      row <= rows[memory_rows_row];
      node <= nodes[memory_nodes_index];
      for (int lane = 0; lane < 8; lane++)
        if (memory_rows_enable && memory_rows_write_bytes[lane])
          rows[memory_rows_row][8*lane+:8] = memory_rows_write_data[8*lane+:8];
    end
  end

  always @(posedge clk) begin
    offered <= o_valid && !o_ready && !rst;
    offer <= o_payload;
    if (!rst) begin
      offer_stands: assert (!offered || o_valid && o_payload == offer);
      idle_owes_nothing: assert (!(idle && o_valid));
      one_port_at_a_time: assert (!(memory_rows_enable && memory_nodes_enable));
      row_exists: assert (memory_stall || !memory_rows_enable || memory_rows_row < SIZE);
      node_exists: assert (memory_stall || !memory_nodes_enable || memory_nodes_index < SIZE);
    end
  end
endmodule
