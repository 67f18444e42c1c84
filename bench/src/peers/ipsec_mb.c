// Bursts of CBC and CCM jobs, through the calls of ipsec-mb that skip its argument checks.

#include <intel-ipsec-mb.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { CCM_NONCE = 12, CCM_TAG = 16, ROUND_KEYS = 15 };

// `Packet` in ipsec_mb.rs. CCM's tag follows the `len` bytes of ciphertext.
struct packet {
    const uint8_t *nonce, *ad, *input;
    uint8_t *output;
    size_t ad_len, len;
};

struct session {
    alignas(64) uint8_t encryption_keys[ROUND_KEYS][IMB_AES_BLOCK_SIZE];
    alignas(64) uint8_t decryption_keys[ROUND_KEYS][IMB_AES_BLOCK_SIZE];
    IMB_JOB jobs[IMB_MAX_BURST_SIZE];
    IMB_MGR *manager;
    size_t key_len;
};

// NULL if there is no memory, or if the library would emulate AES.
struct session *session_new(const uint8_t *key, size_t key_len) {
    IMB_MGR *manager = alloc_mb_mgr(0);
    IMB_ARCH arch = IMB_ARCH_NONE;
    if (manager) init_mb_mgr_auto(manager, &arch);
    if (arch < IMB_ARCH_SSE) return NULL;
    struct session *s = aligned_alloc(alignof(struct session), sizeof *s);
    if (!s) return NULL;
    *s = (struct session){.manager = manager, .key_len = key_len};
    if (key_len == IMB_KEY_128_BYTES)
        IMB_AES_KEYEXP_128(manager, key, s->encryption_keys, s->decryption_keys);
    else
        IMB_AES_KEYEXP_256(manager, key, s->encryption_keys, s->decryption_keys);
    return s;
}

static void describe(IMB_JOB *job, const struct session *s, const struct packet *packet) {
    job->enc_keys = s->encryption_keys;
    job->dec_keys = s->decryption_keys;
    job->key_len_in_bytes = s->key_len;
    job->src = packet->input;
    job->dst = packet->output;
    job->cipher_start_src_offset_in_bytes = 0;
    job->msg_len_to_cipher_in_bytes = packet->len;
    job->iv = packet->nonce;
}

bool burst_cbc(struct session *s, const struct packet *packets, uint32_t count, bool seals) {
    for (uint32_t i = 0; i < count; i++) {
        describe(&s->jobs[i], s, &packets[i]);
        s->jobs[i].iv_len_in_bytes = IMB_AES_BLOCK_SIZE;
    }
    IMB_CIPHER_DIRECTION direction = seals ? IMB_DIR_ENCRYPT : IMB_DIR_DECRYPT;
    return count == IMB_SUBMIT_CIPHER_BURST_NOCHECK(s->manager, s->jobs, count, IMB_CIPHER_CBC,
                                                    direction, s->key_len);
}

bool burst_ccm(struct session *s, const struct packet *packets, uint32_t count, bool seals) {
    IMB_JOB *jobs[IMB_MAX_BURST_SIZE];
    uint8_t tags[IMB_MAX_BURST_SIZE][CCM_TAG];
    if (IMB_GET_NEXT_BURST(s->manager, count, jobs) != count) return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct packet *packet = &packets[i];
        IMB_JOB *job = jobs[i];
        describe(job, s, packet);
        job->cipher_mode = IMB_CIPHER_CCM;
        job->hash_alg = IMB_AUTH_AES_CCM;
        job->cipher_direction = seals ? IMB_DIR_ENCRYPT : IMB_DIR_DECRYPT;
        job->chain_order = seals ? IMB_ORDER_HASH_CIPHER : IMB_ORDER_CIPHER_HASH;
        job->iv_len_in_bytes = CCM_NONCE;
        job->hash_start_src_offset_in_bytes = 0;
        job->msg_len_to_hash_in_bytes = packet->len;
        job->u.CCM.aad = packet->ad;
        job->u.CCM.aad_len_in_bytes = packet->ad_len;
        job->auth_tag_output = seals ? packet->output + packet->len : tags[i];
        job->auth_tag_output_len_in_bytes = CCM_TAG;
    }
    uint32_t done = IMB_SUBMIT_BURST_NOCHECK(s->manager, count, jobs);
    if (done < count) done += IMB_FLUSH_BURST(s->manager, count - done, jobs);

    // The library leaves the comparison of tags to its caller.
    bool authentic = true;
    for (uint32_t i = 0; !seals && i < count; i++)
        authentic &= memcmp(tags[i], packets[i].input + packets[i].len, CCM_TAG) == 0;
    return done == count && authentic;
}
