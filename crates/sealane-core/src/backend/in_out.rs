//! One buffer type for in-place and copying calls.

use core::marker::PhantomData;
use core::slice;

use super::RawBuffer;

/// An input and the place for its output: one buffer, or two of the same length.
pub struct InOut<'a> {
    // Both point to `len` bytes that are borrowed for `'a`, the output exclusively. They are
    // equal or do not overlap.
    input: *const u8,
    output: *mut u8,
    len: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: it stands for a `&[u8]` and a `&mut [u8]`, which are both `Send`.
unsafe impl Send for InOut<'_> {}
// SAFETY: a shared reference allows only reads.
unsafe impl Sync for InOut<'_> {}

impl<'a> InOut<'a> {
    /// The output replaces the input.
    #[inline]
    pub fn in_place(buffer: &'a mut [u8]) -> Self {
        let len = buffer.len();
        let output = buffer.as_mut_ptr();
        Self {
            input: output,
            output,
            len,
            borrow: PhantomData,
        }
    }

    /// Pairs as much of `input` and `output` as both have.
    #[inline(always)]
    pub fn shortest(input: &'a [u8], output: &'a mut [u8]) -> Self {
        let len = input.len().min(output.len());
        Self {
            input: input.as_ptr(),
            ..Self::in_place(&mut output[..len])
        }
    }

    /// The length of the input, and so of the output.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no input.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn is_in_place(&self) -> bool {
        self.input == self.output
    }

    #[inline(always)]
    pub fn input(&self) -> &[u8] {
        // SAFETY: the bytes are borrowed for `'a`, and writing to them takes `&mut self`.
        unsafe { slice::from_raw_parts(self.input, self.len) }
    }

    #[inline(always)]
    pub fn output(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are borrowed exclusively, and `&mut self` ends any view of the input.
        unsafe { slice::from_raw_parts_mut(self.output, self.len) }
    }

    /// The address of the output, unless that is in place.
    #[inline(always)]
    pub fn separate_output(&self) -> Option<*const u8> {
        (!self.is_in_place()).then_some(self.output)
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> InOut<'_> {
        InOut { ..*self }
    }

    /// Splits off the first `len` bytes, or all of them if there are fewer.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Self {
        let len = len.min(self.len);
        let front = Self { len, ..*self };
        // SAFETY: `len` is at most the length of both buffers. The two parts do not overlap.
        unsafe {
            self.input = self.input.add(len);
            self.output = self.output.add(len);
        }
        self.len -= len;
        front
    }
}

#[cfg(feature = "inout")]
impl<'a> From<inout::InOutBuf<'a, 'a, u8>> for InOut<'a> {
    /// Both types make the same promises about their two pointers.
    #[inline]
    fn from(buffer: inout::InOutBuf<'a, 'a, u8>) -> Self {
        let (len, (input, output)) = (buffer.len(), buffer.into_raw());
        Self {
            input,
            output,
            len,
            borrow: PhantomData,
        }
    }
}

// SAFETY: the fields are what the trait asks for.
unsafe impl RawBuffer for InOut<'_> {
    const IS_WRITTEN: bool = true;

    #[inline(always)]
    fn raw_parts(&mut self) -> (*const u8, *mut u8, usize) {
        (self.input, self.output, self.len)
    }
}

impl Default for InOut<'_> {
    #[inline]
    fn default() -> Self {
        Self::in_place(&mut [])
    }
}
