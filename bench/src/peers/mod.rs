//! The other libraries. A new one is a file here, a Cargo feature and a row of `ALL`.

#[cfg(feature = "aegis")]
mod aegis;
#[cfg(feature = "aws-lc")]
mod aws_lc;
#[cfg(feature = "blake3")]
mod blake3;
#[cfg(feature = "hiae")]
mod hiae;
#[cfg(all(feature = "ipsec-mb", target_arch = "x86_64"))]
mod ipsec_mb;
#[cfg(any(feature = "hiae", feature = "rocca"))]
mod native;
#[cfg(feature = "openssl")]
mod openssl;
#[cfg(all(feature = "rocca", target_arch = "x86_64"))]
mod rocca;
#[cfg(feature = "sha2")]
mod sha2;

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
    peer!("blake3", blake3),
    peer!("hiae", hiae),
    peer!("ipsec-mb", ipsec_mb, target_arch = "x86_64"),
    peer!("openssl", openssl),
    // Elsewhere the crate has only software AES.
    peer!("rocca", rocca, target_arch = "x86_64"),
    peer!("sha2", sha2),
];

/// OpenSSL and its forks let the environment hide the CPU's extensions.
#[cfg(any(feature = "aws-lc", feature = "openssl"))]
fn require_no_cpu_mask() -> Result<()> {
    for mask in ["OPENSSL_ia32cap", "OPENSSL_armcap"] {
        let unset = std::env::var_os(mask).is_none();
        anyhow::ensure!(unset, "{mask} overrides its view of the CPU");
    }
    Ok(())
}
