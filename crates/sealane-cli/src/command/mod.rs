//! The subcommands.

mod catalogue;
mod decrypt;
mod encrypt;
mod hash;
mod info;
mod manual;
mod raw;
mod speed;

pub use catalogue::{backends, list};
pub use decrypt::{decrypt, verify};
pub use encrypt::{encrypt, keygen};
pub use hash::hash;
pub use info::info;
pub use manual::{completions, man};
pub use raw::raw;
pub use speed::speed;

use crate::failure::{Failure, Result};
use std::fmt::Display;
use std::io::{self, Write};

/// Of encrypted files.
const EXTENSION: &str = "sealed";

/// As `println!`, but a closed or full output is a failure, not a panic.
fn print_line(line: impl Display) -> Result<()> {
    writeln!(io::stdout(), "{line}").map_err(Failure::on_stdout)
}
