//! The drivers for permutations and hashes.

mod blocks;
mod chain;
mod chains;
mod level;
mod width;

pub(crate) use chain::{CHUNK, ChainStream, Chained};

use crate::areion::{Map, Version};
use crate::backend::{BLOCK, Backend};
use blocks::map_rows;

/// The bytes of every hash's output.
pub(crate) const DIGEST: usize = 32;

/// The output of a hash.
pub type Digest = [u8; DIGEST];

pub(crate) enum Keyless {
    Hash(HashKernels),
    Permutation(PermutationKernels),
}

/// A permutation, compiled for every backend. Both functions take any number of whole blocks.
pub(crate) struct PermutationKernels {
    pub(crate) version: &'static Version,
    pub(crate) size: usize,
    pub(crate) forward: fn(Backend, &Version, &mut [u8]),
    pub(crate) inverse: fn(Backend, &Version, &mut [u8]),
}

impl PermutationKernels {
    pub(crate) const fn of<Forward: Map<N>, Inverse: Map<N>, const N: usize>(
        version: &'static Version,
    ) -> Self {
        Self {
            version,
            size: N * BLOCK,
            forward: permute::<Forward, N>,
            inverse: permute::<Inverse, N>,
        }
    }
}

fn permute<P: Map<N>, const N: usize>(backend: Backend, version: &Version, bytes: &mut [u8]) {
    let blocks = bytes.as_chunks_mut().0.as_chunks_mut().0;
    map_rows::<P, N>(backend, version, blocks);
}

/// The inputs of a call that hashes many. Their sizes have been checked, and each has a digest.
#[derive(Clone, Copy)]
pub(crate) enum Inputs<'a> {
    Array { bytes: &'a [u8], size: usize },
    Scattered(&'a [&'a [u8]]),
}

impl<'a> Inputs<'a> {
    fn common_size(self) -> Option<usize> {
        match self {
            Self::Array { size, .. } => Some(size),
            Self::Scattered(inputs) => {
                let size = inputs.first()?.len();
                inputs
                    .iter()
                    .all(|input| input.len() == size)
                    .then_some(size)
            }
        }
    }

    #[inline(always)]
    fn get(self, index: usize) -> &'a [u8] {
        match self {
            Self::Array { bytes, size } => &bytes[index * size..][..size],
            Self::Scattered(inputs) => inputs[index],
        }
    }
}

/// A hash, compiled for every backend.
pub(crate) enum HashKernels {
    /// It takes one size of input.
    Fixed {
        version: &'static Version,
        size: usize,
        run: fn(Backend, &Version, Inputs<'_>, &mut [Digest]),
    },
    Chained(Chained),
}

impl HashKernels {
    pub(crate) const fn fixed<H: Map<N>, const N: usize>(version: &'static Version) -> Self {
        let run = hash_fixed::<H, N>;
        Self::Fixed {
            version,
            size: N * BLOCK,
            run,
        }
    }

    #[inline]
    pub(crate) fn one(&self, backend: Backend, bytes: &[u8], digest: &mut Digest) {
        match self {
            &Self::Fixed { version, size, run } => {
                let digests = core::slice::from_mut(digest);
                run(backend, version, Inputs::Array { bytes, size }, digests);
            }
            Self::Chained(hash) => hash.one(backend, bytes, digest),
        }
    }

    #[inline]
    pub(crate) fn many(&self, backend: Backend, inputs: Inputs<'_>, digests: &mut [Digest]) {
        match self {
            // Inputs of one size leave the scheduler nothing to do.
            Self::Fixed { version, run, .. } => run(backend, version, inputs, digests),
            Self::Chained(hash) => hash.many(backend, inputs, digests),
        }
    }
}

fn hash_fixed<H: Map<N>, const N: usize>(
    backend: Backend,
    version: &Version,
    inputs: Inputs<'_>,
    digests: &mut [Digest],
) {
    // A copy of `inputs` would stall on the stores that have just made it.
    map_rows::<H, N>(backend, version, (&inputs, digests));
}
