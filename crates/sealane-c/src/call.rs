//! What every keyed call has in common: a message's buffers, their checks, and the job made of them.
//!
//! Each operation describes itself as a [`Call`]. Its single form is [`single`], and its batch form is
//! [`batch::run`](crate::batch::run).

use sealane::placement::Placed;
use sealane::{DecryptJob, EncryptJob, InOut};

use crate::memory::*;
use crate::status::*;

/// The fields of a message's struct that the caller sets.
pub(crate) trait Described {
    type Key: Placed + 'static;

    fn key(&self) -> *const Self::Key;
    fn buffers(&self) -> Buffers;

    /// The nonce, the associated data, the input and the output, if the struct has them in a row.
    #[inline(always)]
    fn regions_in_a_row(&self) -> Option<&[Region; 4]> {
        None
    }
}

/// The type of key that a call takes.
pub(crate) type Key<C> = <<C as Call>::Message as Described>::Key;

/// The fields of a message's struct that the call sets.
pub(crate) trait Reported: Described {
    fn status(&self) -> sealane_status;
    fn report(&mut self, status: sealane_status, written: usize);

    #[inline(always)]
    fn report_result(&mut self, result: sealane::Result<usize>) {
        match result {
            Ok(written) => self.report(SEALANE_OK, written),
            Err(error) => self.report(status_of(error), 0),
        }
    }
}

/// Implements [`Reported`] for a struct with a `status`, and perhaps a field for the bytes written.
macro_rules! reported {
    ($type:ty $(, $written:ident)?) => {
        impl $crate::call::Reported for $type {
            fn status(&self) -> sealane_status {
                self.status
            }

            #[inline(always)]
            fn report(&mut self, status: sealane_status, _written: usize) {
                self.status = status;
                $(self.$written = _written;)?
            }
        }
    };
}
pub(crate) use reported;

/// How a call uses one of its [`Buffers`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    None,
    Reads,
    Writes,
}

/// An operation on a message under a key.
pub(crate) trait Call {
    type Message: Reported;
    type Job<'a>;

    /// What the call does with [`Buffers::tag`].
    const TAG: Access = Access::None;
    /// Whether many callers pass no nonce, so that a null one must not slow a batch.
    const NONCE_IS_OPTIONAL: bool = false;
    /// Whether input and output start at one address when the call works in place. Otherwise
    /// [`Self::in_place_offset`] says where they start.
    const STARTS_TOGETHER_IN_PLACE: bool = true;

    #[inline(always)]
    fn buffers(message: &Self::Message) -> Buffers {
        message.buffers()
    }

    /// How far the output starts after the input when the call works in place.
    #[inline(always)]
    fn in_place_offset(_key: &Key<Self>) -> isize {
        0
    }

    /// The bytes that the call writes to the output. It must give an error if they do not fit.
    fn output_len(key: &Key<Self>, buffers: &Buffers) -> Result<usize>;

    /// Makes the job. The buffers must be [`checked`] and [`trimmed`].
    unsafe fn job(key: &Key<Self>, buffers: Buffers) -> Self::Job<'_>;
}

/// The memory of a message. What a call does not have is [`Region::EMPTY`].
#[derive(Clone, Copy)]
pub(crate) struct Buffers {
    pub(crate) nonce: Region,
    pub(crate) ad: Region,
    pub(crate) input: Region,
    pub(crate) output: Region,
    /// A tag that lies apart from both the input and the output.
    pub(crate) tag: Region,
}

impl Buffers {
    pub(crate) const EMPTY: Self = Self {
        nonce: Region::EMPTY,
        ad: Region::EMPTY,
        input: Region::EMPTY,
        output: Region::EMPTY,
        tag: Region::EMPTY,
    };

    /// Returns `needed` if the output has that many bytes.
    #[inline(always)]
    pub(crate) fn room_for(&self, needed: usize) -> Result<usize> {
        if needed > self.output.len {
            return Err(rare(SEALANE_OUTPUT_TOO_SMALL));
        }
        Ok(needed)
    }
}

/// The first `len` bytes of two checked regions. Both must have so many, and they must start together
/// or lie apart.
#[inline(always)]
pub(crate) unsafe fn in_out<'a>(input: Region, output: Region, len: usize) -> InOut<'a> {
    let (input, output) = (input.part(0, len), output.part(0, len));
    // SAFETY: the caller has checked the regions, and the input is borrowed only if it is apart.
    unsafe {
        if input.starts_with(output) {
            return InOut::in_place(output.write());
        }
        InOut::new(input.read(), output.write()).expect("the lengths are equal")
    }
}

/// The length of a ciphertext that comes with its tag.
#[inline(always)]
pub(crate) fn without_tag(encrypted: Region, tag_size: usize) -> Result<usize> {
    (encrypted.len.checked_sub(tag_size)).ok_or_else(|| rare(SEALANE_INPUT_SIZE))
}

/// Returns the size of a tag if it is the one that the key takes.
#[inline(always)]
pub(crate) fn exact_tag(tag: Region, tag_size: usize) -> Result<usize> {
    (tag.len == tag_size)
        .then_some(tag_size)
        .ok_or(SEALANE_TAG_SIZE)
}

/// The key and the buffers of a message, if no pointer is missing, no length is absurd, and nothing
/// that the call writes overlaps the rest of the message.
#[inline(always)]
pub(crate) unsafe fn checked<'a, C: Call>(message: &C::Message) -> Result<(&'a Key<C>, Buffers)> {
    let Buffers {
        nonce,
        ad,
        input,
        output,
        tag,
    } = C::buffers(message);
    check_len(nonce.len | ad.len | input.len | output.len | tag.len)?;
    let (input, output) = (input.not_null()?, output.not_null()?);
    // SAFETY: C vouches for its handle.
    let key = unsafe { required(message.key()) }?;
    let nonce = nonce.not_null()?.apart_from(output)?;
    let ad = ad.not_null()?.apart_from(output)?;
    if !input.is_followed_by(output, C::in_place_offset(key)) {
        input.apart_from(output)?;
    }
    let tag = tag.not_null()?;
    if C::TAG != Access::None {
        tag.apart_from(output)?;
    }
    if C::TAG == Access::Writes {
        tag.apart_from(nonce)?.apart_from(ad)?.apart_from(input)?;
    }
    let buffers = Buffers {
        nonce,
        ad,
        input,
        output,
        tag,
    };
    Ok((key, buffers))
}

/// Cuts the output to the bytes that will be written. The rest of the room may be another message's.
#[inline(always)]
pub(crate) fn trimmed<C: Call>(key: &Key<C>, buffers: Buffers) -> Result<Buffers> {
    let output = buffers.output.part(0, C::output_len(key, &buffers)?);
    Ok(Buffers { output, ..buffers })
}

/// A job that can run by itself.
pub(crate) trait RunsAlone {
    /// Returns the bytes written, for which `output_len` is the plan.
    fn run_alone(&mut self, output_len: usize) -> Result<usize>;
}

impl RunsAlone for EncryptJob<'_> {
    #[inline(always)]
    fn run_alone(&mut self, output_len: usize) -> Result<usize> {
        self.run().map(|_| output_len).map_err(status_of)
    }
}

impl RunsAlone for DecryptJob<'_> {
    /// A padded plaintext may turn out shorter than the plan.
    #[inline(always)]
    fn run_alone(&mut self, _: usize) -> Result<usize> {
        self.run().map_err(status_of)
    }
}

/// Runs one message, and returns the bytes written.
#[inline(always)]
pub(crate) unsafe fn single<'a, C: Call<Job<'a>: RunsAlone>>(
    message: &C::Message,
) -> Result<usize> {
    // SAFETY: C vouches for its pointers.
    let (key, buffers) = unsafe { checked::<C>(message) }?;
    let buffers = trimmed::<C>(key, buffers)?;
    // SAFETY: the buffers are checked and trimmed.
    unsafe { C::job(key, buffers) }.run_alone(buffers.output.len)
}

/// Runs the body of an exported function, and stores the length that it returns, or 0 after an error.
#[inline(always)]
pub(crate) unsafe fn storing_len(
    written: *mut usize,
    body: impl FnOnce() -> Result<usize>,
) -> sealane_status {
    guarded(|| {
        let written = place(written)?;
        let outcome = body();
        // SAFETY: C vouches for its pointer.
        unsafe { written.write(outcome.unwrap_or(0)) };
        outcome.map(drop)
    })
}
