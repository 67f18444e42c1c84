// AETHER (Banik et al., TCHES 2025(2)), 48 bytes a clock. docs/hardware.md describes the ports.
//
// FOR RESEARCH ONLY: as published, AETHER accepts forgeries.
// Decrypted data is unverified. Hold it until the last beat; drop it unless out_authentic is set.
module aether_core (
    input wire clk,
    input wire rst,

    input  wire         start_valid,
    output wire         start_ready,
    input  wire         start_decrypt,
    input  wire [255:0] start_key,
    input  wire [127:0] start_nonce,

    input  wire         in_valid,
    output wire         in_ready,
    input  wire [383:0] in_data,
    input  wire [ 47:0] in_keep,
    input  wire         in_ad,
    input  wire         in_last,

    output wire         out_valid,
    input  wire         out_ready,
    output wire [383:0] out_data,
    output wire [ 47:0] out_keep,
    output wire         out_last,
    output wire         out_authentic,
    output wire         out_error
);
  // The paper's constants, with their bytes reversed to put the first one lowest.
  localparam [127:0] Z0 = 128'hcd65ef23_91443771_22ae28d7_982f8a42;
  localparam [127:0] Z1 = 128'hbcdb8981_a5dbb5e9_2f3b4dec_cffbc0b5;
  localparam [127:0] Z2 = 128'h22ae28d7_982f8a42_cd65ef23_91443771;

  wire load, update, hold, initialising, initialisation_ends, data_ends, finalising;
  wire [255:0] key;
  wire [383:0] chunk, unmask, keystream;
  wire [47:0] chunk_keep;
  logic [127:0] tag;
  aead_stream #(.CHUNK_BYTES(48), .TAG_BYTES(16), .ROUNDS(20)) stream (.*);

  logic [127:0] s0, s1, s2, s3, s4, s5, s6, s7, s8;
  wire [127:0] f0, f1, f2, f3, f4, f5, f6, f7, f8, f01, f26, f35;
  aether_f
      word0 (s0, f0), word1 (s1, f1), word2 (s2, f2), word3 (s3, f3), word4 (s4, f4),
      word5 (s5, f5), word6 (s6, f6), word7 (s7, f7), word8 (s8, f8),
      mask0 (s0 ^ s1, f01), mask1 (s2 ^ s6, f26), mask2 (s3 ^ s5, f35);
  assign keystream = {f35 ^ s8, f26 ^ s7, f01 ^ s4};

  wire [127:0] k0 = key[127:0], k1 = key[255:128];
  wire [127:0] start_k0 = start_key[127:0], start_k1 = start_key[255:128];

  // The last key addition gives K0 to five words and K1 to four, so only K0 reaches the tag.
  always @* tag = ((s0 ^ s1) ^ (s2 ^ s6)) ^ ((s3 ^ s5) ^ (s4 ^ s7)) ^ (s8 ^ k0);

  // A short chunk has 0x10 after its last byte.
  function automatic [383:0] padding(input [47:0] keep);
    padding = 0;
    for (int i = 1; i < 48; i = i + 1) padding[8*i+4] = keep[i-1] && !keep[i];
  endfunction

  wire [127:0] a, b, c;
  assign {c, b, a} = chunk | padding(chunk_keep)
      | (initialising ? {Z2, Z1, Z0} : 0) | (finalising ? {k1, Z0, k0} : 0);

  // One word's next value. The other two key additions cost no clock: `after_start` joins the last
  // update of the initialisation, and `after_data` the last beat. F is slow, so it is added late.
  function automatic [127:0] next(input [127:0] now, loaded, f, addend, after_start, after_data);
    logic [127:0] early;
    early = (load ? loaded : 0) | (hold ? now : 0) | (update ? addend : 0);
    early = early ^ ((initialisation_ends ? after_start : 0) | (data_ends ? after_data : 0));
    next = early ^ (update ? f : 0);
  endfunction

  always_ff @(posedge clk) begin
    s0 <= next(s0, Z1, f8, a, k0, k0) ^ unmask[127:0];
    s1 <= next(s1, start_k0, f0, s3, k0, k0);
    s2 <= next(s2, start_nonce ^ start_k0, f1, s6, k0, k1);
    s3 <= next(s3, 0, f2, b, k0, k1) ^ unmask[255:128];
    s4 <= next(s4, Z0, f3, s4, k1, k0);
    s5 <= next(s5, 0, f4, c, k0, k0) ^ unmask[383:256];
    s6 <= next(s6, start_nonce, f5, s8, k1, k1);
    s7 <= next(s7, start_k1, f6, s2, k1, k0);
    s8 <= next(s8, Z2, f7, s0, k1, k1);
  end
endmodule
