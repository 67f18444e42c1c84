// The interface and the sequencing that both cores share. docs/hardware.md describes the ports.
module aead_stream #(
    parameter int CHUNK_BYTES = 48,
    parameter int TAG_BYTES = 16,
    parameter int ROUNDS = 20  // of the initialisation, and again of the finalisation
) (
    input wire clk,
    input wire rst,

    input  wire         start_valid,
    output wire         start_ready,
    input  wire         start_decrypt,
    input  wire [255:0] start_key,

    input  wire                     in_valid,
    output wire                     in_ready,
    input  wire [8*CHUNK_BYTES-1:0] in_data,
    input  wire [  CHUNK_BYTES-1:0] in_keep,
    input  wire                     in_ad,
    input  wire                     in_last,

    output logic                     out_valid,
    input  wire                      out_ready,
    output logic [8*CHUNK_BYTES-1:0] out_data,
    output logic [  CHUNK_BYTES-1:0] out_keep,
    output logic                     out_last,
    output logic                     out_authentic,
    output logic                     out_error,

    // What the next edge does to the cipher's state. With none of the three, it clears it.
    output wire load,
    output wire update,
    output wire hold,

    output wire initialising,
    output wire initialisation_ends,
    output wire data_ends,
    output wire finalising,

    output logic [255:0] key,
    // The next edge absorbs chunk ^ unmask, where unmask is the keystream if chunk is ciphertext.
    // It settles last of all, so the core adds it last. Both are zero outside chunk_keep.
    output wire [8*CHUNK_BYTES-1:0] chunk,
    output wire [8*CHUNK_BYTES-1:0] unmask,
    output wire [  CHUNK_BYTES-1:0] chunk_keep,

    input wire [8*CHUNK_BYTES-1:0] keystream,
    input wire [  8*TAG_BYTES-1:0] tag
);
  localparam int CHUNK_BITS = 8 * CHUNK_BYTES;
  localparam int ROUND_BITS = $clog2(ROUNDS);
  localparam [ROUND_BITS-1:0] LAST_ROUND = ROUND_BITS'(ROUNDS - 1);
  localparam [CHUNK_BYTES-1:0] TAG_KEEP = {CHUNK_BYTES{1'b1}} >> (CHUNK_BYTES - TAG_BYTES);

  function automatic [CHUNK_BITS-1:0] bits_of(input [CHUNK_BYTES-1:0] keep);
    for (int i = 0; i < CHUNK_BYTES; i = i + 1) bits_of[8*i+:8] = {8{keep[i]}};
  endfunction

  enum logic [2:0] {IDLE, INITIALISE, DATA, FINALISE, RESULT} phase;
  logic [ROUND_BITS-1:0] round;
  logic decrypt, seen_message, seen_short, malformed;

  wire out_free = !out_valid || out_ready;
  wire last_round = round == LAST_ROUND;
  wire wants_data = !rst && phase == DATA && out_free;
  wire has_result = !rst && phase == RESULT && out_free;
  wire takes_data = wants_data && in_valid;
  wire absorbs = takes_data && in_keep[0];
  wire emits = absorbs && !in_ad;
  wire finishes = has_result && (!decrypt || in_valid);

  assign start_ready = !rst && phase == IDLE;
  assign in_ready = wants_data || (has_result && decrypt);

  assign initialising = !rst && phase == INITIALISE;
  assign initialisation_ends = initialising && last_round;
  assign data_ends = takes_data && in_last;
  assign finalising = !rst && phase == FINALISE;

  wire busy = !rst && phase != IDLE && !finishes;
  assign load = start_ready && start_valid;
  assign update = initialising || absorbs || finalising;
  assign hold = busy && !update;

  wire [CHUNK_BITS-1:0] kept = bits_of(in_keep);
  assign chunk_keep = absorbs ? in_keep : 0;
  assign chunk = (absorbs ? kept : 0) & in_data;
  assign unmask = (emits && decrypt ? kept : 0) & keystream;

  wire has_gap = |(in_keep >> 1 & ~in_keep);
  wire out_of_order = in_ad ? seen_message || seen_short : seen_message && seen_short;
  wire error = malformed || (decrypt && in_keep != TAG_KEEP);

  always_ff @(posedge clk) begin
    case (phase)
      IDLE: if (load) phase <= INITIALISE;
      INITIALISE: if (last_round) phase <= DATA;
      DATA: if (data_ends) phase <= FINALISE;
      FINALISE: if (last_round) phase <= RESULT;
      default: if (finishes) phase <= IDLE;
    endcase
    if (rst) phase <= IDLE;

    round <= (initialising || finalising) && !last_round ? round + 1'b1 : 0;
    key <= load ? start_key : busy ? key : 0;

    if (absorbs) begin
      seen_message <= !in_ad;
      seen_short <= !in_keep[CHUNK_BYTES-1];
    end
    if ((takes_data && has_gap) || (absorbs && out_of_order)) malformed <= 1;
    if (load) {decrypt, seen_message, seen_short, malformed} <= {start_decrypt, 3'b0};
  end

  // The output register is zero whenever it holds no beat. It never holds the tag of a decryption,
  // which would hand out a forgery.
  always_ff @(posedge clk) begin
    if (rst || out_free) begin
      {out_valid, out_data, out_keep, out_last, out_authentic, out_error} <= 0;
    end
    if (emits) begin
      out_valid <= 1;
      out_data <= kept & (in_data ^ keystream);
      out_keep <= in_keep;
    end
    if (finishes) begin
      {out_valid, out_last, out_error} <= {2'b11, error};
      if (!error && decrypt) out_authentic <= tag == in_data[8*TAG_BYTES-1:0];
      if (!error && !decrypt) {out_data, out_keep} <= {CHUNK_BITS'(tag), TAG_KEEP};
    end
  end
endmodule
