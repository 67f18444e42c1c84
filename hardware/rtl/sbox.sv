// A look-up-table S-box of 4 or 8 bits. TABLE lists the outputs, that of input 0 leftmost.
module sbox #(
    parameter int BITS = 4,
    parameter [(BITS << BITS)-1:0] TABLE = 0
) (
    input  wire [BITS-1:0] x,
    output wire [BITS-1:0] y
);
  wire [BITS+$clog2(BITS)-1:0] offset = {~x, {$clog2(BITS) {1'b0}}};
  assign y = TABLE[offset+:BITS];
endmodule
