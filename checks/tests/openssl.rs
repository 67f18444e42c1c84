//! The standard modes agree with the system's OpenSSL on seeded random input: `make agree-openssl`.

#[allow(dead_code)]
#[path = "../../crates/sealane/tests/suite/model/modes/field.rs"]
mod field;

use fastrand::Rng;
use openssl::cipher::Cipher;
use openssl::cipher_ctx::CipherCtx;
use openssl::error::ErrorStack;
use sealane::{Algorithm, catalogue};
use sealane_checks::{Case, Subject, check_every_way};

fn openssl_seal(name: &str, mut case: Case) -> Result<Case, ErrorStack> {
    let cipher = Cipher::fetch(None, &name.replace("ocb3", "ocb"), None)?;
    let (mut context, has_tag) = (CipherCtx::new()?, !case.tag.is_empty());
    context.encrypt_init(Some(&cipher), None, None)?;
    context.set_padding(false);
    if has_tag {
        context.set_iv_length(case.nonce.len())?;
    }
    if has_tag && !name.ends_with("gcm") {
        context.set_tag_length(case.tag.len())?;
    }
    context.encrypt_init(None, Some(&case.key), Some(&case.nonce))?;
    if name.ends_with("ccm") {
        context.set_data_len(case.message.len())?;
    }
    if !case.ad.is_empty() {
        context.cipher_update(&case.ad, None)?;
    }
    case.ciphertext.clear();
    context.cipher_update_vec(&case.message, &mut case.ciphertext)?;
    context.cipher_final_vec(&mut case.ciphertext)?;
    if has_tag {
        context.tag(&mut case.tag)?;
    }
    Ok(case)
}

/// Checks random cases and those that `special` adds, at both key sizes.
fn agrees(mode: &str, special: impl Fn(&Algorithm, &mut Rng) -> Vec<Case>) {
    let mut rng = Rng::with_seed(7);
    for bits in [128, 256] {
        let algorithm = catalogue::find(&format!("aes-{bits}-{mode}")).unwrap();
        let mut cases = special(algorithm, &mut rng);
        for _ in 0..300 {
            let [ad_len, len] = [rng.u8(..12), rng.u8(..14)].map(|log| rng.usize(..1 << log));
            cases.push(Case::unsealed(algorithm, &mut rng, ad_len, len));
        }
        rng.shuffle(&mut cases);
        let seal = |case| openssl_seal(algorithm.name(), case).unwrap();
        let cases = Vec::from_iter(cases.into_iter().map(seal));
        Subject::on_every_backend(algorithm).for_each(|subject| check_every_way(subject, &cases));
    }
}

/// Cases whose counter, which `nonce_for` sets, overflows `bits` bits within the message.
fn overflows(
    algorithm: &Algorithm,
    rng: &mut Rng,
    bits: u32,
    nonce_for: fn(u128, &[u8]) -> Vec<u8>,
) -> Vec<Case> {
    let case = |distance| {
        let counter = (rng.u128(..) | u128::MAX >> (128 - bits)) - distance;
        let mut case = Case::unsealed(algorithm, rng, 9, 1203);
        case.nonce = nonce_for(counter, &case.key);
        case
    };
    (0..70).map(case).collect()
}

fn with_lengths(algorithm: &Algorithm, rng: &mut Rng, lengths: &[(usize, usize)]) -> Vec<Case> {
    let case = |&(ad_len, len)| Case::unsealed(algorithm, rng, ad_len, len);
    lengths.iter().map(case).collect()
}

#[test]
fn ecb_and_cbc() {
    agrees("ecb", |_, _| Vec::new());
    agrees("cbc", |_, _| Vec::new());
}

#[test]
fn ctr_with_carries() {
    agrees("ctr", |algorithm, rng| {
        let carries = |bits| overflows(algorithm, rng, bits, |iv, _| iv.to_be_bytes().to_vec());
        [32, 64, 128].map(carries).concat()
    });
}

#[test]
fn gcm_with_counters_that_wrap() {
    fn nonce_for(counter: u128, key: &[u8]) -> Vec<u8> {
        let zeros = Case {
            key: key.to_vec(),
            message: vec![0; 16],
            ..Case::default()
        };
        let h = openssl_seal(&format!("aes-{}-ecb", 8 * key.len()), zeros)
            .unwrap()
            .ciphertext;
        field::gcm_nonce_for(counter, u128::from_be_bytes(h.try_into().unwrap()))
    }
    agrees("gcm", |algorithm, rng| {
        overflows(algorithm, rng, 32, nonce_for)
    });
}

/// The third encoding starts at 4 GiB. `make long-lengths` holds it to the model.
#[test]
fn ccm_around_its_length_encodings() {
    let ad_lengths = [13, 14, 15, 65279, 65280, 65281, 65290, 65291, 65535, 65536];
    let lengths = [
        &ad_lengths.map(|ad_len| (ad_len, 33))[..],
        &[(1, 65535), (1, 65536)],
    ]
    .concat();
    agrees("ccm", |algorithm, rng| {
        with_lengths(algorithm, rng, &lengths)
    });
}

#[test]
fn ocb3_with_high_offsets() {
    let lengths = [
        (5, (1 << 18) + 21),
        ((1 << 18) + 21, 5),
        (5, (1 << 21) + 21),
        ((3 << 20) + 21, 5),
    ];
    agrees("ocb3", |algorithm, rng| {
        with_lengths(algorithm, rng, &lengths)
    });
}
