// Seals and opens bursts of packets in place, each under the key of its flow.
//
//     cc packets.c $(pkg-config --cflags --libs sealane)
//
// A packet is a header, a payload and a tag. The header stays readable and is authenticated. It
// holds the flow and a sequence number, and so never repeats under a key: it is the nonce too.
// A real protocol also needs a key for each direction, and must refuse replayed sequence numbers.

#include <sealane.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLOWS = 5, BURSTS = 100, BURST = 48, HEADER = 16, TAG = 16, MTU = 1500 };

struct flow {
    sealane_aead *cipher;
    uint64_t next_sequence;
};

struct packet {
    size_t len;
    uint8_t bytes[MTU];
};

static void check(sealane_status status) {
    if (status != SEALANE_OK) {
        fprintf(stderr, "sealane: %s\n", sealane_status_text(status));
        exit(EXIT_FAILURE);
    }
}

// A runt or a packet of an unknown flow gets no cipher, and so an error as its status.
static sealane_message describe(const struct flow *flows, struct packet *packet) {
    if (packet->len < HEADER || packet->bytes[0] >= FLOWS) {
        return (sealane_message){.cipher = NULL};
    }
    return (sealane_message){
        .cipher = flows[packet->bytes[0]].cipher,
        .nonce = {packet->bytes, HEADER},
        .ad = {packet->bytes, HEADER},
        .input = {packet->bytes + HEADER, packet->len - HEADER},
        .output = {packet->bytes + HEADER, MTU - HEADER},
    };
}

static void make_packet(struct flow *flows, struct packet *packet) {
    uint8_t flow = (uint8_t)(rand() % FLOWS);
    uint64_t sequence = flows[flow].next_sequence++;
    memset(packet->bytes, 0, HEADER);
    packet->bytes[0] = flow;
    for (int i = 0; i < 8; i++) {
        packet->bytes[8 + i] = (uint8_t)(sequence >> 8 * i);
    }
    packet->len = HEADER + (size_t)rand() % (MTU - HEADER - TAG + 1);
    memset(packet->bytes + HEADER, 'a' + flow, packet->len - HEADER);
}

static void seal_burst(const struct flow *flows, struct packet *packets) {
    sealane_message messages[BURST];
    for (int i = 0; i < BURST; i++) {
        messages[i] = describe(flows, &packets[i]);
    }
    check(sealane_encrypt_batch(messages, BURST));
    for (int i = 0; i < BURST; i++) {
        packets[i].len = HEADER + messages[i].written;
    }
}

// Gives each packet that is not authentic a length of 0, and returns whether there was one.
static bool open_burst(const struct flow *flows, struct packet *packets) {
    sealane_message messages[BURST];
    for (int i = 0; i < BURST; i++) {
        messages[i] = describe(flows, &packets[i]);
    }
    sealane_status first_error = sealane_decrypt_batch(messages, BURST);
    for (int i = 0; i < BURST; i++) {
        packets[i].len = messages[i].status == SEALANE_OK ? HEADER + messages[i].written : 0;
    }
    return first_error != SEALANE_OK;
}

int main(void) {
    struct flow flows[FLOWS] = {0};
    for (int i = 0; i < FLOWS; i++) {
        uint8_t key[32];
        check(sealane_generate_key("hiae", (sealane_buffer){key, sizeof key}));
        check(sealane_aead_new("hiae", (sealane_key){key, sizeof key}, NULL, &flows[i].cipher));
    }

    static struct packet sent[BURST], wire[BURST];
    int delivered = 0, dropped = 0, spoiled = 0;
    for (int burst = 0; burst < BURSTS; burst++) {
        for (int i = 0; i < BURST; i++) {
            make_packet(flows, &sent[i]);
            wire[i] = sent[i];
        }
        seal_burst(flows, wire);
        if (burst % 10 == 0) {
            wire[burst % BURST].bytes[HEADER] ^= 1; // Damage on the way.
        }
        spoiled += open_burst(flows, wire);
        for (int i = 0; i < BURST; i++) {
            dropped += wire[i].len == 0;
            delivered += wire[i].len == sent[i].len && !memcmp(wire[i].bytes, sent[i].bytes, sent[i].len);
        }
    }
    printf("%d packets delivered, %d dropped from %d bursts\n", delivered, dropped, spoiled);

    for (int i = 0; i < FLOWS; i++) {
        sealane_aead_free(flows[i].cipher);
    }
    return EXIT_SUCCESS;
}
