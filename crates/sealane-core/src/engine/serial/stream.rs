//! Incremental input: gives the bytes of one call, however the input is split.

use super::saved::STATE_BYTES;
use super::staged::{Edge, Stages};
use crate::backend::InOut;
use crate::engine::Keyed;
use crate::engine::buffer::MAX_CHUNK;

/// Associated data and then a message, each in any number of pieces.
pub struct Stream {
    state: [u8; STATE_BYTES],
    /// The start of a chunk that has not been absorbed yet.
    pending: [u8; MAX_CHUNK],
    pending_len: usize,
    /// The keystream for the pending chunk of the message, so that output never lags input.
    keystream: [u8; MAX_CHUNK],
    keyed: Keyed,
    stages: &'static Stages,
    ad_len: u64,
    message_len: u64,
}

impl Stream {
    /// `None` if the algorithm cannot stream.
    #[inline]
    pub fn start(keyed: &Keyed, nonce: &[u8]) -> Option<Self> {
        let mut stream = Self {
            stages: keyed.kernels.stages.as_ref()?,
            state: [0; STATE_BYTES],
            pending: [0; MAX_CHUNK],
            pending_len: 0,
            keystream: [0; MAX_CHUNK],
            keyed: keyed.clone(),
            ad_len: 0,
            message_len: 0,
        };
        (stream.stages.edge)(keyed, &mut stream.state, &mut Edge::Start { nonce });
        Some(stream)
    }

    pub fn ad_len(&self) -> u64 {
        self.ad_len
    }

    pub fn message_len(&self) -> u64 {
        self.message_len
    }

    pub fn tag_size(&self) -> usize {
        self.keyed.tag_size()
    }

    /// Only before the first byte of the message.
    pub fn associate(&mut self, ad: &[u8]) {
        self.ad_len += ad.len() as u64;
        let (head, rest) = ad.split_at(self.missing().min(ad.len()));
        let (whole, tail) = rest.split_at(self.whole_chunks(rest.len()));
        self.hold(head);
        if !whole.is_empty() {
            (self.stages.absorb)(self.keyed.backend(), &mut self.state, whole);
        }
        self.hold(tail);
    }

    pub fn encrypt(&mut self, mut data: InOut<'_>) {
        if data.is_empty() {
            return;
        }
        if self.message_len == 0 {
            self.absorb_pending();
        }
        self.message_len += data.len() as u64;
        self.encrypt_within_chunk(data.take(self.missing()));
        let whole = data.take(self.whole_chunks(data.len()));
        if !whole.is_empty() {
            (self.stages.encrypt)(self.keyed.backend(), &mut self.state, whole);
        }
        if !data.is_empty() {
            let output = &mut self.keystream;
            (self.stages.edge)(
                &self.keyed,
                &mut self.state,
                &mut Edge::Keystream { output },
            );
            self.encrypt_within_chunk(data);
        }
    }

    /// Nothing may follow this but the drop.
    pub fn finish(&mut self, tag: &mut [u8]) {
        self.absorb_pending();
        let lengths = (self.ad_len, self.message_len);
        (self.stages.edge)(
            &self.keyed,
            &mut self.state,
            &mut Edge::Finish { lengths, tag },
        );
    }

    /// The bytes that would complete a chunk that has been begun.
    fn missing(&self) -> usize {
        (self.stages.chunk_bytes - self.pending_len) % self.stages.chunk_bytes
    }

    fn whole_chunks(&self, len: usize) -> usize {
        len - len % self.stages.chunk_bytes
    }

    fn encrypt_within_chunk(&mut self, mut data: InOut<'_>) {
        let start = self.pending_len;
        self.hold(data.input());
        let masked = self.pending[start..].iter().zip(&self.keystream[start..]);
        for (output, (plaintext, keystream)) in data.output().iter_mut().zip(masked) {
            *output = plaintext ^ keystream;
        }
    }

    /// Adds to the pending chunk, and absorbs it once it is full.
    fn hold(&mut self, bytes: &[u8]) {
        self.pending[self.pending_len..][..bytes.len()].copy_from_slice(bytes);
        self.pending_len += bytes.len();
        if self.pending_len == self.stages.chunk_bytes {
            self.absorb_pending();
        }
    }

    fn absorb_pending(&mut self) {
        let pending = &self.pending[..core::mem::take(&mut self.pending_len)];
        if !pending.is_empty() {
            (self.stages.absorb)(self.keyed.backend(), &mut self.state, pending);
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        for secret in [&mut self.state[..], &mut self.pending, &mut self.keystream] {
            crate::engine::wipe(secret);
        }
    }
}
