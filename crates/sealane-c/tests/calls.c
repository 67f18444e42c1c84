// Detached tags, odd messages in batches, sealed batches, ciphers with no tag or no nonce, and handles in the caller's memory.

#include "check.h"

static uint8_t slots[COUNT][SIZE], single[SIZE];

static void detached_calls(const sealane_algorithm *algorithm) {
    sealane_aead *cipher = cipher_of(algorithm->name, algorithm->key_size);
    sealane_detached_message messages[COUNT];
    static uint8_t tags[COUNT][64];
    size_t before = allocations, size = algorithm->tag_size, written;

    // Odd ones work in place. Every third has its tag in the rest of its room.
    for (size_t i = 0; i < COUNT; i++) {
        memcpy(slots[i], noise, 5 * i);
        messages[i] = (sealane_detached_message){cipher, {noise + i, algorithm->nonce_size}, {noise, i % 20},
            {i % 2 ? slots[i] : noise, 5 * i}, {slots[i], SIZE}, {i % 3 ? tags[i] : slots[i] + 5 * i, size}, -1};
    }
    if (algorithm->expands) {
        GIVES(CANNOT_DETACH, sealane_encrypt_detached_batch(messages, COUNT));
        sealane_aead_free(cipher);
        return;
    }
    GIVES(OK, sealane_encrypt_detached_batch(messages, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        sealane_detached_message *m = &messages[i];
        uint8_t data[SIZE], tag[64];
        GIVES(OK, sealane_encrypt(cipher, m->nonce, m->ad, BYTES(noise, 5 * i), ROOM(single, SIZE), &written));
        CHECK(m->status == SEALANE_OK && !memcmp(slots[i], single, 5 * i) && !memcmp(m->tag.data, single + 5 * i, size));
        GIVES(OK, sealane_encrypt_detached(cipher, m->nonce, m->ad, BYTES(noise, 5 * i), ROOM(data, SIZE), TAG(tag, size)));
        CHECK(!memcmp(data, single, 5 * i) && !memcmp(tag, m->tag.data, size));
        GIVES(OK, sealane_decrypt_detached(cipher, m->nonce, m->ad, BYTES(single, 5 * i), ROOM(data, SIZE), m->tag));
        CHECK(!memcmp(data, noise, 5 * i));
        m->input.data = slots[i];
    }

    sealane_status expected[COUNT] = {[32] = SEALANE_INVALID_TAG, [40] = SEALANE_TAG_SIZE, [41] = SEALANE_OUTPUT_TOO_SMALL};
    tags[32][0] ^= 1;
    memcpy(single, slots[32], SIZE);
    messages[40].tag.len--;
    messages[41].output.len = 5 * 41 - 1;
    GIVES(INVALID_TAG, sealane_decrypt_detached_batch(messages, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(messages[i].status == expected[i] && !memcmp(slots[i], noise, 5 * i) == !expected[i]);
    }
    CHECK(!memcmp(slots[32], single, SIZE));
    sealane_nonce nonce = messages[0].nonce;
    GIVES(OVERLAP, sealane_encrypt_detached(cipher, nonce, AD(NULL, 0), BYTES(noise, 9), ROOM(single, 9), TAG(single + 8, size)));
    GIVES(OVERLAP, sealane_encrypt_detached(cipher, nonce, AD(tags[0], 1), BYTES(noise, 9), ROOM(single, 9), TAG(tags[0], size)));
    CHECK(allocations == before);
    sealane_aead_free(cipher);
}

enum oddity { NOTHING, OTHER_KEY, OTHER_ALGORITHM, LONG_NONCE, NO_AD, EMPTY, SHORT_ROOM, NO_CIPHER, FORGED, ODDITIES };

// Runs the messages singly and then as a batch, and compares every status, length and byte.
static void batch_agrees(bool opens, sealane_message *messages, size_t count) {
    static uint8_t expected[COUNT][SIZE];
    sealane_status statuses[COUNT], first_error = SEALANE_OK;
    size_t written[COUNT];
    memcpy(expected, slots, sizeof slots);
    for (size_t i = 0; i < count; i++) {
        sealane_message m = messages[i];
        m.input.data = m.input.data == slots[i] ? expected[i] : m.input.data;
        statuses[i] = (opens ? sealane_decrypt : sealane_encrypt)(m.cipher, m.nonce, m.ad, m.input,
                                                                  ROOM(expected[i], m.output.len), &written[i]);
        first_error = first_error ? first_error : statuses[i];
    }
    CHECK((opens ? sealane_decrypt_batch : sealane_encrypt_batch)(messages, count) == first_error);
    for (size_t i = 0; i < count; i++) {
        CHECK(messages[i].status == statuses[i] && messages[i].written == written[i]);
    }
    CHECK(!memcmp(slots, expected, sizeof slots));
}

// The library has short ways for a lone message and for a window of like ones. One odd message must
// get what a single call gives it, wherever it stands, and must not disturb the others.
static void one_odd_message(const sealane_algorithm *algorithm, size_t count, size_t place, enum oddity oddity) {
    static uint8_t sealed[COUNT][SIZE];
    sealane_aead *cipher = cipher_of(algorithm->name, algorithm->key_size), *other;
    if (oddity == OTHER_ALGORITHM) {
        other = cipher_of("aegis-128l", 16);
    } else {
        other = cipher_of(algorithm->name, algorithm->key_size);
        GIVES(OK, sealane_aead_rekey(other, (sealane_key){noise + 1, algorithm->key_size}));
    }
    sealane_message messages[COUNT], *odd = &messages[place];
    for (size_t i = 0; i < count; i++) {
        messages[i] = (sealane_message){cipher, {noise + i, algorithm->nonce_size}, {noise, 13},
            {i % 2 ? slots[i] : noise, 33 + 37 * i % 200}, {slots[i], SIZE}, 9, -1};
    }
    odd->cipher = oddity == OTHER_KEY || oddity == OTHER_ALGORITHM ? other : oddity == NO_CIPHER ? NULL : cipher;
    odd->nonce.len = oddity == OTHER_ALGORITHM ? 16 : odd->nonce.len + (oddity == LONG_NONCE);
    odd->ad = oddity == NO_AD ? AD(NULL, 0) : odd->ad;
    odd->input.len = oddity == EMPTY ? 0 : odd->input.len;
    odd->output.len = oddity == SHORT_ROOM ? odd->input.len + algorithm->tag_size - 1 : SIZE;
    batch_agrees(false, messages, count);
    CHECK(odd->status == SEALANE_OK || oddity == LONG_NONCE || oddity == SHORT_ROOM || oddity == NO_CIPHER);

    slots[place][0] ^= oddity == FORGED;
    memcpy(sealed, slots, sizeof slots);
    for (size_t i = 0; i < count; i++) {
        messages[i].input = BYTES(i % 2 ? slots[i] : sealed[i], messages[i].written ? messages[i].written : SIZE);
    }
    batch_agrees(true, messages, count);
    CHECK(oddity != FORGED || odd->status == SEALANE_INVALID_TAG);
    sealane_aead_free(cipher), sealane_aead_free(other);
}

static void odd_messages(const sealane_algorithm *algorithm) {
    static const size_t counts_and_places[][2] = {{1, 0}, {2, 0}, {2, 1}, {5, 2}, {32, 31}, {33, 32}, {COUNT, 35}};
    for (size_t i = 0; i < sizeof counts_and_places / sizeof *counts_and_places; i++) {
        for (int oddity = 0; oddity < ODDITIES; oddity++) {
            one_odd_message(algorithm, counts_and_places[i][0], counts_and_places[i][1], oddity);
        }
    }
}

static void sealed_batches(const sealane_algorithm *algorithm) {
    sealane_aead *cipher = cipher_of(algorithm->name, algorithm->key_size);
    sealane_message messages[COUNT];
    size_t before = allocations, front = algorithm->nonce_size, written;

    // Odd ones work in place.
    for (size_t i = 0; i < COUNT; i++) {
        memcpy(slots[i] + front, noise, 4 * i);
        messages[i] = (sealane_message){.cipher = cipher, .ad = {noise, i % 20},
            .input = {i % 2 ? slots[i] + front : noise, 4 * i}, .output = {slots[i], SIZE}};
    }
    if (front < 16) {
        GIVES(NEEDS_NONCE, sealane_seal_batch(messages, COUNT));
        sealane_aead_free(cipher);
        return;
    }
    GIVES(OK, sealane_seal_batch(messages, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        sealane_message *m = &messages[i];
        CHECK(m->status == SEALANE_OK && m->written == sealane_sealed_len(cipher, 4 * i));
        m->input = BYTES(slots[i], m->written);
        GIVES(OK, sealane_open(cipher, m->ad, m->input, ROOM(single, SIZE), &written));
        CHECK(written == 4 * i && !memcmp(single, noise, written));
        for (size_t j = 0; j < i; j++) {
            CHECK(memcmp(slots[i], slots[j], front));
        }
        m->output = ROOM(slots[i] + front, SIZE - front);
    }

    sealane_status expected[COUNT] = {[3] = SEALANE_INVALID_TAG, [5] = SEALANE_NULL_POINTER, [31] = SEALANE_OVERLAP,
        [32] = SEALANE_NONCE_SIZE, [69] = SEALANE_INPUT_SIZE};
    slots[3][0] ^= 1;
    messages[5].cipher = NULL;
    messages[8].output = ROOM(single, SIZE);
    messages[31].output.data = slots[31];
    messages[32].nonce = NONCE(noise, front);
    messages[69].input.len = front + 1;
    GIVES(INVALID_TAG, sealane_open_batch(messages, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(messages[i].status == expected[i] && messages[i].written == (expected[i] ? 0 : 4 * i));
        CHECK(!memcmp(messages[i].output.data, noise, messages[i].written));
    }
    CHECK(allocations == before);
    sealane_aead_free(cipher);
}

#define NIST_KEY ((sealane_key){(const uint8_t *)"\x2b\x7e\x15\x16\x28\xae\xd2\xa6\xab\xf7\x15\x88\x09\xcf\x4f\x3c", 16})
#define NIST_BLOCK ((sealane_bytes){(const uint8_t *)"\x6b\xc1\xbe\xe2\x2e\x40\x9f\x96\xe9\x3d\x7e\x11\x73\x93\x17\x2a", 16})

// The first block of examples F.1.1, F.2.1 and F.5.1 of NIST SP 800-38A.
static void hazmat_known_answers(void) {
    const struct { const char *name, *nonce, *answer; } cases[] = {
        {"aes-128-ecb", NULL, "\x3a\xd7\x7b\xb4\x0d\x7a\x36\x60\xa8\x9e\xca\xf3\x24\x66\xef\x97"},
        {"aes-128-cbc", "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f",
            "\x76\x49\xab\xac\x81\x19\xb2\x46\xce\xe9\x8e\x9b\x12\xe9\x19\x7d"},
        {"aes-128-ctr", "\xf0\xf1\xf2\xf3\xf4\xf5\xf6\xf7\xf8\xf9\xfa\xfb\xfc\xfd\xfe\xff",
            "\x87\x4d\x61\x91\xb6\x20\xe3\x26\x1b\xef\x68\x64\x99\x0d\xb6\xce"},
    };
    for (size_t i = 0; i < 3; i++) {
        sealane_hazmat *cipher;
        sealane_nonce nonce = {(const uint8_t *)cases[i].nonce, cases[i].nonce ? 16 : 0};
        GIVES(OK, sealane_hazmat_new(cases[i].name, NIST_KEY, NULL, &cipher));
        GIVES(OK, sealane_hazmat_encrypt(cipher, nonce, NIST_BLOCK, ROOM(single, SIZE)));
        CHECK(!memcmp(single, cases[i].answer, 16));
        GIVES(OK, sealane_hazmat_decrypt(cipher, nonce, BYTES(single, 16), ROOM(single, 16)));
        CHECK(!memcmp(single, NIST_BLOCK.data, 16));
        CHECK(sealane_hazmat_encrypt(cipher, nonce, BYTES(noise, 17), ROOM(single, SIZE)) == (i < 2 ? SEALANE_INPUT_SIZE : SEALANE_OK));
        GIVES(OUTPUT_TOO_SMALL, sealane_hazmat_encrypt(cipher, nonce, NIST_BLOCK, ROOM(single, 15)));
        sealane_hazmat_free(cipher);
    }
}

static void hazmat_batches(const sealane_algorithm *algorithm) {
    sealane_hazmat *cipher;
    sealane_hazmat_message messages[COUNT];
    GIVES(OK, sealane_hazmat_new(algorithm->name, KEY(algorithm->key_size), &(sealane_options){.research = true}, &cipher));
    size_t before = allocations;
    for (size_t i = 0; i < COUNT; i++) {
        messages[i] = (sealane_hazmat_message){cipher, {algorithm->nonce_size ? noise + i : NULL, algorithm->nonce_size},
            {noise, i % 12 * 32}, {slots[i], SIZE}, -1};
    }
    GIVES(OK, sealane_hazmat_encrypt_batch(messages, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        GIVES(OK, sealane_hazmat_encrypt(cipher, messages[i].nonce, messages[i].input, ROOM(single, SIZE)));
        CHECK(messages[i].status == SEALANE_OK && !memcmp(slots[i], single, messages[i].input.len));
        messages[i].input.data = slots[i];
    }
    GIVES(OK, sealane_hazmat_decrypt_batch(messages, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(!memcmp(slots[i], noise, messages[i].input.len));
    }
    CHECK(allocations == before);
    sealane_hazmat_free(cipher);
}

// Example A.1 of RFC 5297, and example 2 of RFC 4493.
static void siv_and_cmac_known_answers(void) {
    uint8_t key[32], ad[24];
    for (int i = 0; i < 32; i++) {
        key[i] = (uint8_t)(i < 16 ? 0xff - i : 0xe0 + i);
        ad[i % 24] = (uint8_t)(0x10 + i % 24);
    }
    const sealane_bytes text = {(const uint8_t *)"\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee", 14};
    const char *answer = "\x85\x63\x2d\x07\xc6\xe8\xf3\x7f\x95\x0a\xcd\x32\x0a\x2e\xcc\x93"
                         "\x40\xc0\x2b\x96\x90\xc4\xdc\x04\xda\xef\x7f\x6a\xfe\x5c";
    static _Alignas(SEALANE_HANDLE_ALIGNMENT) uint8_t memory[4096];
    sealane_deterministic *siv;
    size_t written;
    GIVES(OK, sealane_deterministic_init("aes-128-siv", KEY(32), NULL, ROOM(memory, sizeof memory), &siv));
    GIVES(OK, sealane_deterministic_rekey(siv, (sealane_key){key, 32}));
    GIVES(OK, sealane_deterministic_seal(siv, AD(ad, 24), text, ROOM(single, SIZE), &written));
    CHECK(written == 30 && !memcmp(single, answer, 30));
    GIVES(INVALID_TAG, sealane_deterministic_open(siv, AD(ad, 23), BYTES(single, 30), ROOM(single + 16, 14), &written));
    GIVES(INPUT_SIZE, sealane_deterministic_open(siv, AD(ad, 24), BYTES(single, 15), ROOM(slots[0], SIZE), &written));
    GIVES(OVERLAP, sealane_deterministic_open(siv, AD(ad, 24), BYTES(single, 30), ROOM(single, 30), &written));
    GIVES(OK, sealane_deterministic_open(siv, AD(ad, 24), BYTES(single, 30), ROOM(single + 16, 14), &written));
    CHECK(written == 14 && !memcmp(single + 16, text.data, 14));

    sealane_mac *cmac;
    GIVES(OK, sealane_mac_new("aes-128-cmac", NIST_KEY, NULL, &cmac));
    GIVES(OK, sealane_mac_tag(cmac, NONCE(NULL, 0), NIST_BLOCK, TAG(single, 16)));
    CHECK(!memcmp(single, "\x07\x0a\x16\xb4\x6b\x4d\x41\x44\xf7\x9b\xdd\x9d\xd0\x4a\x28\x7c", 16));
    sealane_mac_free(cmac);
}

static void deterministic_batches(const sealane_algorithm *algorithm) {
    enum { FRONT = SEALANE_DETERMINISTIC_TAG_SIZE };
    sealane_deterministic *cipher;
    sealane_deterministic_message messages[COUNT];
    CHECK(algorithm->tag_size == FRONT);
    GIVES(OK, sealane_deterministic_new(algorithm->name, KEY(algorithm->key_size), NULL, &cipher));
    size_t before = allocations, written;

    // Odd ones work in place.
    for (size_t i = 0; i < COUNT; i++) {
        memcpy(slots[i] + FRONT, noise, 5 * i);
        messages[i] = (sealane_deterministic_message){cipher, {noise, i % 20},
            {i % 2 ? slots[i] + FRONT : noise, 5 * i}, {slots[i], SIZE}, 0, -1};
    }
    GIVES(OK, sealane_deterministic_seal_batch(messages, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        sealane_deterministic_message *m = &messages[i];
        GIVES(OK, sealane_deterministic_seal(cipher, m->ad, BYTES(noise, 5 * i), ROOM(single, SIZE), &written));
        CHECK(m->written == written && written == FRONT + 5 * i && !memcmp(slots[i], single, written));
        m->input = BYTES(slots[i], written);
        m->output = ROOM(slots[i] + FRONT, 5 * i);
    }
    slots[33][20] ^= 1;
    memcpy(single, slots[33], SIZE);
    GIVES(INVALID_TAG, sealane_deterministic_open_batch(messages, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(messages[i].status == (i == 33 ? SEALANE_INVALID_TAG : SEALANE_OK));
        CHECK(messages[i].written == (i == 33 ? 0 : 5 * i) && !memcmp(slots[i] + FRONT, noise, messages[i].written));
    }
    CHECK(!memcmp(slots[33], single, SIZE) && allocations == before);
    sealane_deterministic_free(cipher);
}

static bool agree(const sealane_algorithm *algorithm, const sealane_aead *a, const sealane_aead *b) {
    sealane_nonce nonce = {noise, algorithm->nonce_size};
    size_t written;
    GIVES(OK, sealane_encrypt(a, nonce, AD(noise, 20), BYTES(noise, 300), ROOM(slots[0], SIZE), &written));
    GIVES(OK, sealane_encrypt(b, nonce, AD(noise, 20), BYTES(noise, 300), ROOM(slots[1], SIZE), &written));
    return !memcmp(slots[0], slots[1], written);
}

// The memory has exactly the size asked for, so that AddressSanitizer sees any access past it.
static void own_memory(const sealane_algorithm *algorithm) {
    const char *name = algorithm->name;
    const sealane_options research = {.research = true};
    const sealane_key key = KEY(algorithm->key_size), other = {noise + 1, key.len};
    size_t size = sealane_handle_size(name);
    CHECK(size && size % SEALANE_HANDLE_ALIGNMENT == 0);
    uint8_t *memory = aligned_alloc(SEALANE_HANDLE_ALIGNMENT, size), *moved = aligned_alloc(SEALANE_HANDLE_ALIGNMENT, size);
    sealane_aead *cipher, *usual = cipher_of(name, key.len);
    size_t before = allocations;

    memset(memory, 0xa5, size);
    GIVES(OUTPUT_TOO_SMALL, sealane_aead_init(name, key, &research, ROOM(memory, size - 1), &cipher));
    GIVES(MISALIGNED, sealane_aead_init(name, key, &research, ROOM(memory + 16, size), &cipher));
    GIVES(NULL_POINTER, sealane_aead_init(name, key, &research, ROOM(NULL, size), &cipher));
    GIVES(OVERLAP, sealane_aead_init(name, (sealane_key){memory, key.len}, &research, ROOM(memory, size), &cipher));
    GIVES(KEY_SIZE, sealane_aead_init(name, KEY(3), &research, ROOM(memory, size), &cipher));
    CHECK(cipher == NULL && memory[0] == 0xa5 && !memcmp(memory, memory + 1, size - 1));

    GIVES(OK, sealane_aead_init(name, other, &research, ROOM(memory, size), &cipher));
    CHECK((void *)cipher == memory && !agree(algorithm, cipher, usual));
    GIVES(OK, sealane_aead_rekey(cipher, key));
    GIVES(KEY_SIZE, sealane_aead_rekey(cipher, KEY(3)));
    GIVES(NULL_POINTER, sealane_aead_rekey(NULL, key));
    CHECK(agree(algorithm, cipher, usual));

    memcpy(moved, memory, size);
    sealane_wipe(ROOM(memory, size));
    CHECK(memory[0] == 0 && !memcmp(memory, memory + 1, size - 1));
    CHECK(agree(algorithm, (sealane_aead *)moved, usual));
    GIVES(OK, sealane_aead_rekey(usual, other));
    CHECK(!agree(algorithm, (sealane_aead *)moved, usual) && allocations == before);
    sealane_aead_free(usual), free(memory), free(moved);
}

static void other_handles_in_own_memory(void) {
    static _Alignas(SEALANE_HANDLE_ALIGNMENT) uint8_t memory[4096];
    sealane_mac *mac, *usual_mac;
    GIVES(OK, sealane_mac_new("hiae-mac", KEY(32), NULL, &usual_mac));
    GIVES(OK, sealane_mac_init("hiae-mac", (sealane_key){zeros, 32}, NULL, ROOM(memory, sizeof memory), &mac));
    GIVES(OK, sealane_mac_tag(usual_mac, NONCE(noise, 16), BYTES(noise, 9), TAG(single, 16)));
    GIVES(INVALID_TAG, sealane_mac_verify(mac, NONCE(noise, 16), BYTES(noise, 9), TAG(single, 16)));
    GIVES(OK, sealane_mac_rekey(mac, KEY(32)));
    GIVES(OK, sealane_mac_verify(mac, NONCE(noise, 16), BYTES(noise, 9), TAG(single, 16)));
    sealane_mac_free(usual_mac);

    sealane_hazmat *ecb, *usual_ecb;
    GIVES(WRONG_KIND, sealane_hazmat_new("hiae", KEY(32), NULL, &usual_ecb));
    GIVES(OK, sealane_hazmat_new("aes-256-ecb", KEY(32), NULL, &usual_ecb));
    GIVES(OK, sealane_hazmat_init("aes-256-ecb", (sealane_key){zeros, 32}, NULL, ROOM(memory, sizeof memory), &ecb));
    GIVES(OK, sealane_hazmat_rekey(ecb, KEY(32)));
    GIVES(OK, sealane_hazmat_encrypt(usual_ecb, NONCE(NULL, 0), BYTES(noise, 32), ROOM(single, 32)));
    GIVES(OK, sealane_hazmat_decrypt(ecb, NONCE(NULL, 0), BYTES(single, 32), ROOM(single, 32)));
    CHECK(!memcmp(single, noise, 32));
    sealane_hazmat_free(usual_ecb);
    CHECK(!sealane_handle_size(NULL) && !sealane_handle_size("abacus") && !sealane_handle_size("areion512-md"));
}

static void version(void) {
    char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", SEALANE_VERSION_NUMBER / 10000, SEALANE_VERSION_NUMBER / 100 % 100,
             SEALANE_VERSION_NUMBER % 100);
    CHECK(!strcmp(text, sealane_version()) && sealane_version_number() == SEALANE_VERSION_NUMBER);
}

int main(void) {
    start();
    version();
    hazmat_known_answers();
    siv_and_cmac_known_answers();
    other_handles_in_own_memory();
    sealane_algorithm algorithm;
    int ciphers = 0, unauthenticated = 0, deterministic = 0;
    for (size_t index = 0; sealane_algorithm_at(index, &algorithm) == SEALANE_OK; index++) {
        if (!strcmp(algorithm.kind, "aead")) {
            detached_calls(&algorithm), odd_messages(&algorithm), sealed_batches(&algorithm), own_memory(&algorithm), ciphers++;
        } else if (!strcmp(algorithm.kind, "unauthenticated")) {
            hazmat_batches(&algorithm), unauthenticated++;
        } else if (!strcmp(algorithm.kind, "deterministic")) {
            deterministic_batches(&algorithm), deterministic++;
        }
    }
    CHECK(ciphers && unauthenticated && deterministic);
    printf("%d ciphers, %d with no tag and %d with no nonce pass\n", ciphers, unauthenticated, deterministic);
}
