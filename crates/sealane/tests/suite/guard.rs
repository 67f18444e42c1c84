//! Every buffer of every call against an inaccessible page, so that a stray access is a crash.
//!
//! A buffer that ends on the guard starts at every alignment as its length varies, and the other
//! way round. Buffers that stand off from the guard have canaries in the gap.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ops::{Deref, DerefMut, Range};
use std::os::fd::AsRawFd;
use std::{io, ptr, slice};

use sealane::{Nonce, hazmat};
use sealane_checks::{Call, Case, Cipher, Direction, Form, Subject};

use crate::corpus::{FULL_BATCH, Fixture};
use crate::{batch, keyless};

/// A multiple of every page size in use.
const PAGE: usize = 1 << 16;
const CANARY: [u8; 64] = [0xc3; 64];

/// Mapping pages is slow under emulation, so they are kept and reused.
struct Page(&'static mut [u8]);

thread_local!(static FREE: RefCell<Vec<Page>> = const { RefCell::new(Vec::new()) });

impl Page {
    fn between_guards() -> Page {
        let (flags, access) = (
            libc::MAP_PRIVATE | libc::MAP_ANON,
            libc::PROT_READ | libc::PROT_WRITE,
        );
        // SAFETY: the slice is the middle third of a fresh mapping that is never unmapped.
        unsafe {
            let base = libc::mmap(ptr::null_mut(), 3 * PAGE, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(base, libc::MAP_FAILED);
            assert_eq!(libc::mprotect(base.add(PAGE), PAGE, access), 0);
            Page(slice::from_raw_parts_mut(base.add(PAGE).cast(), PAGE))
        }
    }
}

#[derive(Clone, Copy)]
enum Side {
    Start,
    End,
}

const SIDES: [Side; 2] = [Side::Start, Side::End];

struct Guarded {
    page: Page,
    range: Range<usize>,
}

impl Guarded {
    fn new(bytes: &[u8], side: Side, gap: usize) -> Guarded {
        let start = match side {
            Side::Start => gap,
            Side::End => PAGE - gap - bytes.len(),
        };
        let page = FREE
            .with_borrow_mut(Vec::pop)
            .unwrap_or_else(Page::between_guards);
        let mut guarded = Guarded {
            page,
            range: start..start + bytes.len(),
        };
        guarded.copy_from_slice(bytes);
        for margin in guarded.margins() {
            guarded.page.0[margin].fill(CANARY[0]);
        }
        guarded
    }

    fn margins(&self) -> [Range<usize>; 2] {
        let Range { start, end } = self.range;
        [
            start.saturating_sub(CANARY.len())..start,
            end..PAGE.min(end + CANARY.len()),
        ]
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        let intact = self
            .margins()
            .into_iter()
            .all(|m| CANARY.starts_with(&self.page.0[m]));
        FREE.with_borrow_mut(|free| free.push(Page(std::mem::take(&mut self.page.0))));
        assert!(
            intact || std::thread::panicking(),
            "written outside {:?}",
            self.range
        );
    }
}

impl Deref for Guarded {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.page.0[self.range.clone()]
    }
}

impl DerefMut for Guarded {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.page.0[self.range.clone()]
    }
}

fn guarded<'c>(
    t: &Fixture,
    case: &'c Case,
    (direction, form): (Direction, Form),
    side: Side,
    gap: usize,
) -> Call<'c, Guarded> {
    Call::placed(t.subject, case, direction, form, |bytes| {
        Guarded::new(&bytes, side, gap)
    })
}

/// The kernel answers a read from a guard with an error where a program would get a signal.
pub fn the_guards_are_real() {
    let (_reader, writer) = io::pipe().unwrap();
    let readable = |buffer: &Guarded, offset: isize| {
        let byte = buffer.as_ptr().wrapping_offset(offset);
        // SAFETY: the kernel checks the address, and only reads from it.
        unsafe { libc::write(writer.as_raw_fd(), byte.cast(), 1) == 1 }
    };
    let [first, last] = SIDES.map(|side| Guarded::new(&[0; 5], side, 0));
    assert!(readable(&first, 0) && !readable(&first, -1));
    assert!(readable(&last, 4) && !readable(&last, 5));
}

pub fn single_calls(t: &mut Fixture) {
    let calls = t.calls();
    let limit = t.corpus.model.stride + 64;
    let short = |case: &&Case| case.message.len().max(case.ad.len()) <= limit;
    for case in t.corpus.sweep.iter().filter(short) {
        for side in SIDES {
            for direction in Direction::BOTH {
                let form = t.rng.choice(t.subject.forms(direction)).unwrap();
                guarded(t, case, (direction, form), side, 0).check();
            }
        }
    }
    for case in &t.corpus.edges {
        for side in SIDES {
            calls
                .iter()
                .for_each(|&call| guarded(t, case, call, side, 0).check());
        }
    }
}

pub fn every_alignment(t: &mut Fixture) {
    for gap in 0..64 {
        for side in SIDES {
            for call in t.calls() {
                let case = t.rng.choice(&t.corpus.edges).unwrap();
                guarded(t, case, call, side, gap).check();
            }
        }
    }
}

pub fn keystream(t: &mut Fixture) {
    let case = &t.corpus.edges[0];
    let Ok(Cipher::Aead(aead)) = t.cipher(&case.key, case.tag.len()) else {
        unreachable!()
    };
    for expected in t.keystreams(case, t.corpus.model.stride + 64) {
        for side in SIDES {
            let mut out = Guarded::new(&vec![1; expected.len()], side, 0);
            let nonce = Guarded::new(&case.nonce, side, 0);
            hazmat::keystream(&aead, Nonce(&nonce), &mut out).unwrap();
            assert_eq!(*out, expected);
        }
    }
}

pub fn keyless_calls(subject: Subject) {
    let ragged = keyless::modelled(subject, (0..70).chain([300, 1100]));
    let equal = keyless::modelled(subject, [40; 19]);
    for pairs in [&ragged, &ragged[..3], &equal, &equal[..1], &equal[..5]] {
        for side in SIDES {
            for gap in [0, 1] {
                keyless::check(subject, pairs, |bytes| Guarded::new(bytes, side, gap));
            }
        }
    }
}

/// Counts that leave lanes idle from the start, and lengths that make lanes end while others go on.
pub fn batches(t: &mut Fixture) {
    let mut batches = Vec::from_iter((1..=18).chain([FULL_BATCH]).map(|count| t.ragged(count)));
    batches.extend(
        t.corpus
            .uniform
            .iter()
            .map(|group| Vec::from_iter(&group[..11])),
    );
    batches.extend(t.corpus.sweep[..130].chunks(13).map(Vec::from_iter));
    batches.extend(t.small_groups(24));
    batches.push(Vec::from_iter(&t.corpus.past_a_packet));
    for cases in batches {
        for (side, most_gap) in [(Side::Start, 0), (Side::End, 0), (Side::End, 63)] {
            for direction in Direction::BOTH {
                let mut calls = Vec::new();
                for case in &cases {
                    let form = *t.rng.choice(t.subject.job_forms()).unwrap();
                    let gap = t.rng.usize(..=most_gap);
                    calls.push(guarded(t, case, (direction, form), side, gap));
                }
                let forged = (direction == Direction::Open).then(|| t.rng.usize(..cases.len()));
                batch::check(direction, &mut calls, forged.as_slice());
            }
        }
    }
}
