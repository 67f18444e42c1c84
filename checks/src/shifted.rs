use std::ops::{Deref, DerefMut};

/// A buffer that starts a few bytes into its allocation. Allocators align what they give out, and some
/// kernels have a loop of their own for misaligned outputs.
pub struct Shifted {
    allocation: Vec<u8>,
    shift: usize,
}

impl Shifted {
    /// Moves `bytes` up by `shift` places.
    pub fn new(bytes: &[u8], shift: usize) -> Self {
        let allocation = [&vec![0; shift], bytes].concat();
        Self { allocation, shift }
    }
}

impl Deref for Shifted {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.allocation[self.shift..]
    }
}

impl DerefMut for Shifted {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.allocation[self.shift..]
    }
}
