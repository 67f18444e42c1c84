// One S-box on each BITS bits of a 128-bit word.
module sbox_layer #(
    parameter int BITS = 4,
    parameter [(BITS << BITS)-1:0] TABLE = 0
) (
    input  wire  [127:0] x,
    output logic [127:0] y
);
  for (genvar i = 0; i < 128; i = i + BITS) begin : lane
    // Icarus is much slower if the S-boxes drive their parts of y directly.
    wire [BITS-1:0] substituted;
    sbox #(.BITS(BITS), .TABLE(TABLE)) box (.x(x[i+:BITS]), .y(substituted));
    always @* y[i+:BITS] = substituted;
  end
endmodule
