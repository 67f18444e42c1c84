//! Four forgeries that AETHER accepts as published, each made from one valid message without the key.
//! `aether-committed` must reject them all.

use sealane::catalogue::research::{AETHER, AETHER_COMMITTED};
use sealane::{Aead, AeadKey, Algorithm, Backend, Error, InOut, Nonce, Tag};

const NONCE: Nonce = Nonce(b"sixteen byte iv!");
const CHUNK: usize = 48;

/// What the attacker sees.
struct Packet {
    ad: Vec<u8>,
    ciphertext: Vec<u8>,
    tag: Tag,
}

/// Seals a message, lets `forge` change the packet, and returns what the receiver makes of it.
fn deliver(
    cipher: &Aead,
    ad: &[u8],
    message: &[u8],
    forge: impl Fn(&mut Packet),
) -> Result<Vec<u8>, Error> {
    let mut ciphertext = message.to_vec();
    let tag = cipher.encrypt_detached(NONCE, ad, InOut::in_place(&mut ciphertext))?;
    let mut packet = Packet {
        ad: ad.to_vec(),
        ciphertext,
        tag,
    };
    forge(&mut packet);
    let data = InOut::in_place(&mut packet.ciphertext);
    cipher.decrypt_detached(NONCE, &packet.ad, data, &packet.tag)?;
    Ok(packet.ciphertext)
}

fn on_every_backend(algorithm: &'static Algorithm) -> impl Iterator<Item = Aead> {
    let cipher = Aead::new(algorithm, &AeadKey::from_bytes(&[0x5a; 32]).unwrap()).unwrap();
    Backend::available().map(move |backend| cipher.clone().with_backend(backend))
}

fn only_aether_accepts(ad: &[u8], message: &[u8], accepted: &[u8], forge: impl Fn(&mut Packet)) {
    for cipher in on_every_backend(&AETHER) {
        assert_eq!(
            deliver(&cipher, ad, message, &forge).as_deref(),
            Ok(accepted)
        );
    }
    for cipher in on_every_backend(&AETHER_COMMITTED) {
        assert_eq!(
            deliver(&cipher, ad, message, |_| ()).as_deref(),
            Ok(message)
        );
        assert_eq!(
            deliver(&cipher, ad, message, &forge),
            Err(Error::InvalidTag)
        );
    }
}

fn pad(data: &mut Vec<u8>) {
    data.push(0x10);
    data.resize(data.len().next_multiple_of(CHUNK), 0);
}

#[test]
fn padding_is_appended_to_the_associated_data() {
    only_aether_accepts(b"header", b"message", b"message", |packet| {
        pad(&mut packet.ad)
    });
}

#[test]
fn a_known_chunk_moves_from_the_message_to_the_associated_data() {
    let message = [&[b'k'; CHUNK][..], b"the rest"].concat();
    only_aether_accepts(b"header", &message, b"the rest", |packet| {
        pad(&mut packet.ad);
        packet.ad.extend([b'k'; CHUNK]);
        packet.ciphertext.drain(..CHUNK);
    });
}

#[test]
fn an_ending_that_looks_like_padding_is_cut_off() {
    let mut message = b"pay 100".to_vec();
    pad(&mut message);
    only_aether_accepts(b"", &message, b"pay 100", |packet| {
        packet.ciphertext.truncate(7)
    });
}

#[test]
fn one_guess_in_256_extends_a_message_that_is_a_byte_short() {
    let message = [b'm'; CHUNK - 1];
    let accepted = |cipher: &Aead| -> Vec<Vec<u8>> {
        let append = |guess| {
            deliver(cipher, b"", &message, |packet| {
                packet.ciphertext.push(guess)
            })
        };
        (0..=255).flat_map(append).collect()
    };
    for cipher in on_every_backend(&AETHER) {
        assert_eq!(accepted(&cipher), [[&message[..], &[0x10]].concat()]);
    }
    for cipher in on_every_backend(&AETHER_COMMITTED) {
        assert!(accepted(&cipher).is_empty());
    }
}
