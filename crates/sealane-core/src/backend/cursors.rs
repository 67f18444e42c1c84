//! Positions in the buffers of several messages that move in step.
//!
//! A message that has ended keeps its lane while longer ones go on. Its cursor then stands still,
//! reads zeros and writes to a spare buffer, so that one loop with no branches serves any mix of
//! busy and idle lanes.

use core::hint::select_unpredictable;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::Range;
use core::{ptr, slice};

use super::{BLOCK, ByLane, Lanes, RUN_BLOCKS, prefetch_later_turn};

/// A buffer that can be read, and perhaps written, through pointers.
///
/// # Safety
///
/// For as long as the borrow lasts, the first pointer must be valid for reading that many bytes. If
/// `IS_WRITTEN`, the second must be valid for writing as many, and may equal the first. A second
/// call must leave the first call's pointers valid, since two lanes may have the same buffer.
pub unsafe trait RawBuffer {
    const IS_WRITTEN: bool;

    fn raw_parts(&mut self) -> (*const u8, *mut u8, usize);
}

// SAFETY: these are the parts of a slice, which is not written.
unsafe impl RawBuffer for &[u8] {
    const IS_WRITTEN: bool = false;

    #[inline(always)]
    fn raw_parts(&mut self) -> (*const u8, *mut u8, usize) {
        (self.as_ptr(), ptr::null_mut(), self.len())
    }
}

/// How far past their cursors several messages may be read or written.
const REACH: usize = 256;

const ZEROS: &[u8; REACH] = &[0; REACH];

/// Where idle lanes write. It lies in a kernel's frame, and is wiped with that.
#[repr(C, align(64))]
pub struct Spare(MaybeUninit<[u8; REACH]>);

impl Spare {
    pub const UNWRITTEN: Self = Self(MaybeUninit::uninit());
}

pub struct Cursors<'a, B, const N: usize> {
    // A busy lane has `left` bytes behind each pointer, and an idle one has `REACH`.
    input: [*const u8; N],
    output: [*mut u8; N],
    /// All ones for a busy lane, and zero for an idle one.
    is_busy: [usize; N],
    left: usize,
    borrow: PhantomData<&'a mut B>,
}

impl<'a, B: RawBuffer, const N: usize> Cursors<'a, B, N> {
    /// Cursors over the first bytes of every buffer, as far as `held_back` before the end of the shortest.
    #[inline(always)]
    pub fn over_all(buffers: &'a mut ByLane<'_, B, N>, held_back: usize) -> Self {
        let mut cursors = Self::unplaced(usize::MAX);
        for lane in 0..N {
            let len;
            (cursors.input[lane], cursors.output[lane], len) = buffers[lane].raw_parts();
            cursors.left = cursors.left.min(len);
        }
        cursors.left = cursors.left.saturating_sub(held_back);
        cursors
    }

    /// Cursors from `start` on in each buffer that has more than `least` bytes there, as far as one byte
    /// before the end of the shortest of them. The other lanes are idle.
    #[inline(always)]
    pub fn over_longer(
        buffers: &'a mut ByLane<'_, B, N>,
        start: usize,
        least: usize,
        spare: &'a mut Spare,
    ) -> Self {
        assert!(N > 1);
        let (mut cursors, spare) = (Self::unplaced(usize::MAX), ptr::from_mut(spare));
        let too_short = start.saturating_add(least).min(isize::MAX as usize);
        for lane in 0..N {
            let (input, output, len) = buffers[lane].raw_parts();
            // The surplus of an idle lane wraps around to a huge number, so the minimum ignores it.
            let surplus = len.wrapping_sub(too_short + 1);
            let is_busy = surplus.cast_signed() >= 0;
            cursors.place(lane, is_busy, (input, output), start, spare);
            cursors.left = cursors.left.min(surplus);
        }
        cursors.left = cursors.left.wrapping_add(least);
        cursors
    }

    /// Cursors from `start` on in the first buffer, as far as one byte before its end. The other lanes are idle.
    #[inline(always)]
    pub fn over_first(
        buffers: &'a mut ByLane<'_, B, N>,
        start: usize,
        spare: &'a mut Spare,
    ) -> Self {
        assert!(N > 1);
        let (input, output, len) = buffers[0].raw_parts();
        let left = len.saturating_sub(1).saturating_sub(start);
        let (mut cursors, spare) = (Self::unplaced(left), ptr::from_mut(spare));
        for lane in 0..N {
            cursors.place(lane, lane == 0, (input, output), start, spare);
        }
        cursors
    }

    /// Cursors over the `size` bytes at `start`. A lane is idle unless its buffer goes on past them.
    #[inline(always)]
    pub fn over_piece(
        buffers: &'a mut ByLane<'_, B, N>,
        start: usize,
        size: usize,
        spare: &'a mut Spare,
    ) -> Self {
        assert!(N > 1);
        let (mut cursors, spare) = (Self::unplaced(size), ptr::from_mut(spare));
        let end = start.strict_add(size);
        for lane in 0..N {
            let (input, output, len) = buffers[lane].raw_parts();
            cursors.place(lane, len > end, (input, output), start, spare);
        }
        cursors
    }

    /// Splits each buffer's bytes from `start` on, all but the last, into powers of two with the largest
    /// first: 53 bytes into 32, 16, 4 and 1. The cursors are over the piece of `size` bytes, and a lane
    /// that has none is idle.
    #[inline(always)]
    pub fn over_power_of_two(
        buffers: &'a mut ByLane<'_, B, N>,
        start: usize,
        size: usize,
        spare: &'a mut Spare,
    ) -> Self {
        assert!(N > 1 && size.is_power_of_two());
        let (mut cursors, spare) = (Self::unplaced(size), ptr::from_mut(spare));
        let next = start.strict_add(1);
        for lane in 0..N {
            let (input, output, len) = buffers[lane].raw_parts();
            let rest = len.saturating_sub(next);
            let after_larger = start + (rest & !(size | (size - 1)));
            cursors.place(lane, rest & size != 0, (input, output), after_larger, spare);
        }
        cursors
    }

    /// Points a busy lane at `start` in its buffer, and an idle one at the zeros and the spare buffer.
    #[inline(always)]
    fn place(
        &mut self,
        lane: usize,
        is_busy: bool,
        (input, output): (*const u8, *mut u8),
        start: usize,
        spare: *mut Spare,
    ) {
        self.input[lane] = select_unpredictable(is_busy, input.wrapping_add(start), ZEROS.as_ptr());
        self.output[lane] = select_unpredictable(is_busy, output.wrapping_add(start), spare.cast());
        self.is_busy[lane] = usize::from(is_busy).wrapping_neg();
    }

    /// A bit for each lane that is not idle.
    #[inline(always)]
    pub fn busy_lanes(&self) -> u8 {
        (0..N).fold(0, |lanes, lane| {
            lanes | self.is_busy[lane] as u8 & 1 << lane
        })
    }

    #[inline(always)]
    fn unplaced(left: usize) -> Self {
        Self {
            input: [ptr::null(); N],
            output: [ptr::null_mut(); N],
            is_busy: [usize::MAX; N],
            left,
            borrow: PhantomData,
        }
    }

    /// The bytes that each busy lane has left.
    #[inline(always)]
    pub fn left(&self) -> usize {
        self.left
    }

    #[inline(always)]
    pub fn advance(&mut self, bytes: usize) {
        assert!(bytes <= self.left);
        self.left -= bytes;
        for lane in 0..N {
            self.input[lane] = self.input[lane].wrapping_add(bytes & self.is_busy[lane]);
            self.output[lane] = self.output[lane].wrapping_add(bytes & self.is_busy[lane]);
        }
    }

    /// The input in `range`, counted from the lane's cursor.
    #[inline(always)]
    pub fn input(&self, lane: usize, range: Range<usize>) -> &[u8] {
        self.check(&range);
        // SAFETY: the range is within what the lane has, and writing to it takes `&mut self`.
        unsafe { slice::from_raw_parts(self.input[lane].add(range.start), range.len()) }
    }

    /// Starts to fetch the input of a later turn of a loop that advances by `turn` bytes.
    #[inline(always)]
    pub fn prefetch_later_turn(&self, turn: usize) {
        prefetch_later_turn(self.input, self.left, turn);
    }

    /// Writes `vector` at `offset` from the lane's cursor.
    #[cfg_attr(optimized, inline(always))]
    pub fn store<V: Lanes>(&mut self, lane: usize, offset: usize, vector: V) {
        assert!(B::IS_WRITTEN);
        self.check(&(offset..offset + V::BYTES));
        // Going through an array keeps a reference from ever pointing at the unwritten spare buffer.
        let mut bytes = [0; super::MAX_LANES * BLOCK];
        vector.store(&mut bytes);
        // SAFETY: the range is within what the lane has, and `&mut self` ends any view of the input.
        unsafe {
            self.output[lane]
                .add(offset)
                .copy_from_nonoverlapping(bytes.as_ptr(), V::BYTES)
        }
    }

    /// The address of the lane's next output.
    #[inline(always)]
    pub fn output_address(&self, lane: usize) -> usize {
        self.output[lane].addr()
    }

    /// Does [`Lanes::store_run`] at `offset` from the lane's cursor.
    #[cfg_attr(optimized, inline(always))]
    pub fn store_run<V: Lanes>(&mut self, lane: usize, offset: usize, vectors: [V; RUN_BLOCKS]) {
        assert!(B::IS_WRITTEN);
        self.check(&(offset..offset + RUN_BLOCKS * BLOCK));
        // SAFETY: the range is within what the lane has, and `&mut self` ends any view of the input.
        unsafe { V::store_run(vectors, self.output[lane].add(offset).cast()) }
    }

    #[inline(always)]
    fn check(&self, range: &Range<usize>) {
        assert!(range.start <= range.end && range.end <= self.left);
        assert!(N == 1 || range.end <= REACH);
    }
}
