//! The other libraries. A new one is a file here, a Cargo feature and a row of `ALL`.

#[cfg(feature = "aegis")]
mod aegis;
#[cfg(feature = "aws-lc")]
mod aws_lc;
#[cfg(feature = "hiae")]
mod hiae;
#[cfg(any(feature = "hiae", feature = "rocca"))]
mod native;
#[cfg(all(feature = "rocca", target_arch = "x86_64"))]
mod rocca;

use anyhow::Result;

use crate::contestant::Contestant;

/// Returns a peer's contestants, or the reason why this build of it is crippled.
type Enter = fn() -> Result<Vec<Contestant>>;

pub struct Peer {
    pub name: &'static str,
    /// `None` if the peer is not part of this build.
    pub enter: Option<Enter>,
}

macro_rules! peer {
    ($name:literal, $module:ident $(, $condition:meta)?) => {{
        #[cfg(all(feature = $name $(, $condition)?))]
        let enter: Option<Enter> = Some($module::contestants);
        #[cfg(not(all(feature = $name $(, $condition)?)))]
        let enter = None;
        Peer { name: $name, enter }
    }};
}

pub const ALL: &[Peer] = &[
    peer!("aegis", aegis),
    peer!("aws-lc", aws_lc),
    peer!("hiae", hiae),
    // Elsewhere the crate has only software AES.
    peer!("rocca", rocca, target_arch = "x86_64"),
];
