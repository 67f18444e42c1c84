//! The `sha2` crate, which uses the CPU's SHA-256 instructions if it finds them.

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::contestant::{Contestant, Mode};
use crate::keyless::Hashing;

pub fn contestants() -> Result<Vec<Contestant>> {
    let hash = Hashing(|input: &[u8]| Sha256::digest(input).into());
    Ok(vec![Contestant::new("sha2", "sha-256", Mode::Single, hash)])
}
