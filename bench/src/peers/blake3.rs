//! The `blake3` crate, which chooses its assembly at run time.

use anyhow::Result;

use crate::contestant::{Contestant, Mode};
use crate::keyless::Hashing;

pub fn contestants() -> Result<Vec<Contestant>> {
    let hash = Hashing(|input: &[u8]| blake3::hash(input).into());
    Ok(vec![Contestant::new(
        "blake3",
        "blake3",
        Mode::Single,
        hash,
    )])
}
