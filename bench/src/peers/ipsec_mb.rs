//! CBC and CCM of Intel's multi-buffer library, through its burst calls in `ipsec_mb.c`.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::NonNull;

use anyhow::{Context, Result};
use arrayvec::ArrayVec;

use crate::contestant::{Cipher, Contestant, Mode};
use crate::workload::{MAX_MESSAGES, Message, key};

/// The library keeps the length of a lane in 16 bits.
const LONGEST: usize = 65534;

#[repr(C)]
struct Packet {
    nonce: *const u8,
    ad: *const u8,
    input: *const u8,
    output: *mut u8,
    ad_len: usize,
    len: usize,
}

/// Lives until the process ends.
type Session = NonNull<c_void>;

unsafe extern "C" {
    fn session_new(key: *const u8, key_len: usize) -> Option<Session>;
    fn burst_cbc(session: Session, packets: *const Packet, count: u32, seals: bool) -> bool;
    fn burst_ccm(session: Session, packets: *const Packet, count: u32, seals: bool) -> bool;
}

#[derive(Clone, Copy)]
struct Burst {
    call: unsafe extern "C" fn(Session, *const Packet, u32, bool) -> bool,
    nonce_len: usize,
    tag_len: usize,
    block_len: usize,
}

const CBC: Burst = Burst {
    call: burst_cbc,
    nonce_len: 16,
    tag_len: 0,
    block_len: 16,
};
const CCM: Burst = Burst {
    call: burst_ccm,
    nonce_len: 12,
    tag_len: 16,
    block_len: 1,
};

pub fn contestants() -> Result<Vec<Contestant>> {
    let enter = |(name, key_len, burst)| {
        // SAFETY: the key has `key_len` bytes.
        let session = unsafe { session_new(key(key_len).as_ptr(), key_len) };
        let session = session.context("it cannot start, or finds no AES instructions")?;
        let cipher = Keyed { session, burst };
        Ok(Contestant::new("ipsec-mb", name, Mode::Batch, cipher))
    };
    let rows = [
        ("aes-128-cbc", 16, CBC),
        ("aes-256-cbc", 32, CBC),
        ("aes-128-ccm", 16, CCM),
        ("aes-256-ccm", 32, CCM),
    ];
    rows.into_iter().map(enter).collect()
}

struct Keyed {
    session: Session,
    burst: Burst,
}

impl Keyed {
    fn run(&self, messages: &mut [Message], seals: bool) -> bool {
        let mut packets = ArrayVec::<_, MAX_MESSAGES>::new();
        packets.extend(messages.iter_mut().map(|m| Packet {
            nonce: m.nonce.as_ptr(),
            ad: m.ad.as_ptr(),
            input: m.input.as_ptr(),
            output: m.output.as_mut_ptr(),
            ad_len: m.ad.len(),
            len: m.output.len() - self.burst.tag_len,
        }));
        // SAFETY: the workload sized every buffer by `nonce_len` and `sealed_len`, for lengths that
        // `takes` admits. A burst may hold 128 jobs, and all are complete when the call returns.
        unsafe { (self.burst.call)(self.session, packets.as_ptr(), packets.len() as u32, seals) }
    }
}

impl Cipher for Keyed {
    fn nonce_len(&self) -> usize {
        self.burst.nonce_len
    }

    fn sealed_len(&self, plaintext_len: usize) -> usize {
        plaintext_len + self.burst.tag_len
    }

    fn takes(&self, plaintext_len: usize) -> bool {
        plaintext_len <= LONGEST && plaintext_len.is_multiple_of(self.burst.block_len)
    }

    fn seal(&self, messages: &mut [Message]) -> bool {
        self.run(messages, true)
    }

    fn open(&self, messages: &mut [Message]) -> bool {
        self.run(messages, false)
    }
}
