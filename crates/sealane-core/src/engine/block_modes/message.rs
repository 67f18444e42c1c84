//! What a mode may do with one message of a batch.

use core::cell::Cell;
use core::ops::Range;

use super::room::{QUAD, Quad, Source};
use crate::aes::Prepared;
use crate::aes::bytes::Bytes;
use crate::aes::ends::store_end;
use crate::backend::{BLOCK, InOut, Isa, Lanes};
use crate::engine::{Direction, Message, Verdict};

/// Reads past the end of a buffer give zeros, and writes there are dropped.
pub struct BatchMessage<'m, 'a, I, D: Direction> {
    pub key: &'a Prepared,
    pub nonce: &'a [u8],
    pub ad: &'a [u8],
    /// The bytes of input.
    pub len: usize,
    pub isa: I,
    pub inner: &'m mut Message<'a, D>,
    quads: &'m [Quad],
    index: usize,
    bytes_in_ranges: &'m [Cell<usize>; 2],
}

impl<'m, 'a, I: Isa, D: Direction> BatchMessage<'m, 'a, I, D> {
    #[inline(always)]
    pub(super) fn new(
        isa: I,
        inner: &'m mut Message<'a, D>,
        quads: &'m [Quad],
        index: usize,
        bytes_in_ranges: &'m [Cell<usize>; 2],
    ) -> Self {
        Self {
            key: inner.keyed.tables.prepared(),
            nonce: inner.nonce,
            ad: inner.ad,
            len: inner.data.len(),
            isa,
            inner,
            quads,
            index,
            bytes_in_ranges,
        }
    }

    /// One saved word. All start as zero.
    #[cfg_attr(optimized, inline(always))]
    pub fn word(&self, word: usize) -> I::X1 {
        let cell = self.quads[self.index / QUAD].word(word, self.index % QUAD);
        I::X1::load(self.isa, &cell.get())
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn set_word(&mut self, word: usize, value: I::X1) {
        let mut block = [0; BLOCK];
        value.store(&mut block);
        let cell = self.quads[self.index / QUAD].word(word, self.index % QUAD);
        cell.set(block);
    }

    /// Sets the first `N` words.
    #[cfg_attr(optimized, inline(always))]
    pub fn save<const N: usize>(&mut self, words: [I::X1; N]) {
        for index in 0..N {
            self.set_word(index, words[index]);
        }
    }

    /// The first `N` words.
    #[cfg_attr(optimized, inline(always))]
    pub fn restore<const N: usize>(&self) -> [I::X1; N] {
        let mut words = [I::X1::zero(self.isa); N];
        for index in 0..N {
            words[index] = self.word(index);
        }
        words
    }

    /// Chooses whole blocks of the data for the next chain over it.
    #[inline(always)]
    pub fn set_range(&mut self, range: Range<usize>) {
        self.set_range_of(Source::Data, range);
    }

    /// Chooses whole blocks of the associated data for the next chain over it.
    #[inline(always)]
    pub fn set_ad_range(&mut self, range: Range<usize>) {
        self.set_range_of(Source::Ad, range);
    }

    #[inline(always)]
    fn set_range_of(&mut self, source: Source, range: Range<usize>) {
        let len = self.quads[self.index / QUAD].set_range(source, self.index % QUAD, range);
        // Ranges may overlap in memory, so their sum has no bound.
        self.bytes_in_ranges[source as usize].update(|sum| sum.saturating_add(len));
    }

    #[inline(always)]
    pub(super) fn take_range(&self, source: Source) -> Range<usize> {
        self.quads[self.index / QUAD].advance(source, self.index % QUAD, usize::MAX)
    }

    #[inline(always)]
    pub fn data(&mut self, range: Range<usize>) -> InOut<'_> {
        let mut data = self.inner.data.reborrow();
        data.take(range.start);
        data.take(range.len())
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn block_at(&self, bytes: &[u8], offset: usize) -> I::X1 {
        I::X1::load_partial(self.isa, &bytes[offset.min(bytes.len())..])
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn nonce_block(&self) -> I::X1 {
        self.block_at(self.nonce, 0)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn read_ad(&self, offset: usize) -> I::X1 {
        self.block_at(self.ad, offset)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn read(&self, offset: usize) -> I::X1 {
        self.block_at(self.inner.data.input(), offset)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn write(&mut self, offset: usize, block: I::X1) {
        block.store_partial(&mut self.inner.data.output()[offset.min(self.len)..]);
    }

    /// Writes the last 0 to 16 bytes, from `start` on, once all before them are written. Unlike
    /// [`Self::write`] it has no branch on their number, which a CPU could not predict.
    #[cfg_attr(optimized, inline(always))]
    pub fn write_end(&mut self, start: usize, block: I::X1) {
        store_end(block, self.inner.data.output(), start);
    }

    /// XORs the block at `offset` with `keystream`. Gives its plaintext and ciphertext, zero-filled.
    #[cfg_attr(optimized, inline(always))]
    pub fn xor_keystream(&mut self, offset: usize, keystream: I::X1) -> (I::X1, I::X1) {
        let input = self.read(offset);
        let output = input ^ keystream.truncate(self.len - offset);
        self.write(offset, output);
        if D::DECRYPTS {
            (output, input)
        } else {
            (input, output)
        }
    }

    #[inline(always)]
    pub fn tag_size(&self) -> usize {
        self.inner.keyed.tag_size()
    }

    /// For a tag of up to a block. It gives the message its verdict.
    #[cfg_attr(optimized, inline(always))]
    pub fn write_or_verify_tag(&mut self, tag: I::X1) {
        self.inner.write_or_verify_tag(tag);
    }

    /// Ends a message that has nothing to verify.
    #[inline(always)]
    pub fn mark_done(&mut self) {
        self.inner.verdict = Verdict::Done;
    }

    /// Whether this encryption puts back the ciphertext of a message whose tag was wrong. Only a
    /// mode whose ciphertext depends on its tag has to ask.
    #[inline(always)]
    pub fn is_restoring(&self) -> bool {
        !D::DECRYPTS && self.inner.verdict == Verdict::Restoring
    }
}

impl<D: Direction> Message<'_, D> {
    /// When decrypting, it is there only once the output has been written.
    #[inline(always)]
    pub fn plaintext(&mut self) -> &[u8] {
        match D::DECRYPTS {
            true => self.data.output(),
            false => self.data.input(),
        }
    }
}
