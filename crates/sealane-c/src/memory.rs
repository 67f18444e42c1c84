//! Pointers with lengths, and the checks that turn them into slices.
//!
//! Every unsafe function here needs what the header asks of C: a pointer that is not null points to
//! as many bytes as its length says, and nothing else writes to them during the call.

use std::ffi::{CStr, c_char};
use std::ptr::{self, NonNull};
use std::slice;

use crate::status::*;

/// Bytes to read.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sealane_bytes {
    /// The first byte.
    pub data: *const u8,
    /// The number of bytes.
    pub len: usize,
}

/// Room to write to. It may be longer than needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sealane_buffer {
    /// The first byte.
    pub data: *mut u8,
    /// The number of bytes.
    pub len: usize,
}

/// A key, which must be uniformly random and so not a passphrase.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sealane_key {
    /// The first byte.
    pub data: *const u8,
    /// The number of bytes.
    pub len: usize,
}

/// A value that is used for one message only under a key. Repeating one can give away the key.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sealane_nonce {
    /// The first byte.
    pub data: *const u8,
    /// The number of bytes.
    pub len: usize,
}

/// Associated data: authenticated, but neither encrypted nor part of the output. It may be empty.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sealane_ad {
    /// The first byte.
    pub data: *const u8,
    /// The number of bytes.
    pub len: usize,
}

/// The tag of a MAC, or one that is detached from its ciphertext.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sealane_tag {
    /// The first byte. Verifying and decrypting only read it.
    pub data: *mut u8,
    /// Exactly the handle's tag size.
    pub len: usize,
}

/// A pointer and a length as C gave them. It may become a slice once its length has passed
/// [`check_len`] and its pointer [`Self::not_null`].
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Region {
    start: *const u8,
    pub(crate) len: usize,
}

impl Region {
    pub(crate) const EMPTY: Self = Self::new(ptr::dangling(), 0);

    #[inline(always)]
    pub(crate) const fn new(start: *const u8, len: usize) -> Self {
        Self { start, len }
    }

    /// Checks both the length and the pointer.
    #[inline(always)]
    pub(crate) fn valid(self) -> Result<Self> {
        check_len(self.len)?;
        self.not_null()
    }

    /// A null pointer is valid with a length of 0, and is then replaced by one that a slice can have.
    #[inline(always)]
    pub(crate) fn not_null(self) -> Result<Self> {
        if !self.start.is_null() {
            Ok(self)
        } else if rare(self.len == 0) {
            Ok(Self::EMPTY)
        } else {
            Err(SEALANE_NULL_POINTER)
        }
    }

    /// Like [`Self::not_null`] with no branch, for a region that is known to be empty if it is null.
    #[inline(always)]
    pub(crate) fn dangling_if_null(self) -> Self {
        let start = self.start.wrapping_add(self.start.is_null().into());
        Self { start, ..self }
    }

    #[inline(always)]
    pub(crate) fn address(self) -> usize {
        self.start.addr()
    }

    /// The first `len` bytes, or all if there are fewer.
    #[inline(always)]
    pub(crate) fn first(self, len: usize) -> Self {
        Self::new(self.start, len.min(self.len))
    }

    /// The `len` bytes at `offset`. The caller must know that they are there before it makes a slice.
    #[inline(always)]
    pub(crate) fn part(self, offset: usize, len: usize) -> Self {
        Self::new(self.start.wrapping_add(offset), len)
    }

    #[inline(always)]
    pub(crate) fn starts_with(self, other: Self) -> bool {
        self.is_followed_by(other, 0)
    }

    /// Whether `other` starts exactly `offset` bytes after this region starts.
    #[inline(always)]
    pub(crate) fn is_followed_by(self, other: Self, offset: isize) -> bool {
        self.start.wrapping_offset(offset) == other.start
    }

    #[inline(always)]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        // One comparison says whether the distance between the starts lies within the two lengths.
        let reach = (self.address().wrapping_add(self.len)).wrapping_sub(other.address());
        let is_near = reach.wrapping_sub(1) < (self.len + other.len).wrapping_sub(1);
        is_near && rare(self.len != 0 && other.len != 0)
    }

    #[inline(always)]
    pub(crate) fn apart_from(self, other: Self) -> Result<Self> {
        if self.overlaps(other) {
            return Err(SEALANE_OVERLAP);
        }
        Ok(self)
    }

    #[inline(always)]
    pub(crate) unsafe fn read<'a>(self) -> &'a [u8] {
        // SAFETY: the caller has checked the length and the pointer, and C vouches for the rest.
        unsafe { slice::from_raw_parts(self.start, self.len) }
    }

    /// It must have come from a pointer to writable bytes, and be apart from every other slice.
    #[inline(always)]
    pub(crate) unsafe fn write<'a>(self) -> &'a mut [u8] {
        // SAFETY: as for `read`, and the caller has ruled out overlaps.
        unsafe { slice::from_raw_parts_mut(self.start.cast_mut(), self.len) }
    }
}

/// The [`Region`] of any of the structs above.
macro_rules! region {
    ($span:expr) => {
        $crate::memory::Region::new($span.data, $span.len)
    };
}
pub(crate) use region;

/// Refuses a length that no slice can have. Several lengths may be ORed and checked at once.
#[inline(always)]
pub(crate) fn check_len(len: usize) -> Result<()> {
    if len > isize::MAX as usize {
        return Err(rare(SEALANE_TOO_LONG));
    }
    Ok(())
}

/// Keeps a path out of the way of the usual one.
#[cold]
#[inline(always)]
pub(crate) fn rare<T>(value: T) -> T {
    std::hint::black_box(());
    value
}

#[inline(always)]
pub(crate) unsafe fn required<'a, T>(pointer: *const T) -> Result<&'a T> {
    // SAFETY: C vouches for a pointer that is not null.
    unsafe { pointer.as_ref() }.ok_or_else(|| rare(SEALANE_NULL_POINTER))
}

/// A place for a result, which C need not have initialised.
#[inline(always)]
pub(crate) fn place<T>(pointer: *mut T) -> Result<NonNull<T>> {
    NonNull::new(pointer).ok_or(SEALANE_NULL_POINTER)
}

/// Text that is not UTF-8 names nothing, like the empty string.
pub(crate) unsafe fn name<'a>(pointer: *const c_char) -> Result<&'a str> {
    if pointer.is_null() {
        return Err(SEALANE_NULL_POINTER);
    }
    // SAFETY: C vouches that it is a string.
    Ok(unsafe { CStr::from_ptr(pointer) }.to_str().unwrap_or(""))
}

#[inline(always)]
pub(crate) unsafe fn array<'a, T>(first: *mut T, count: usize) -> Result<&'a mut [T]> {
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(rare(SEALANE_TOO_LONG));
    }
    if Region::new(first.cast(), count).not_null()?.len == 0 {
        return Ok(&mut []);
    }
    // SAFETY: C vouches for `count` items.
    Ok(unsafe { slice::from_raw_parts_mut(first, count) })
}
