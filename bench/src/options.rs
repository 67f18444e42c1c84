//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::RangedU64ValueParser;

use crate::contestant::{Mode, Operation};
use crate::workload::{MAX_MESSAGES, Size};

/// Times sealane against other libraries, in Gbit/s of plaintext on one core.
///
/// Filters take comma-separated lists. SEALANE_BACKEND chooses sealane's backend.
#[derive(Parser)]
pub struct Options {
    /// sealane, limit or a peer [default: all]
    #[arg(short, long, value_delimiter = ',')]
    pub implementation: Vec<String>,

    /// An algorithm's name, or the start of one followed by * [default: all]
    #[arg(short, long, value_delimiter = ',')]
    pub algorithm: Vec<String>,

    #[arg(
        short,
        long,
        value_delimiter = ',',
        default_value = "seal,open,hash,permute,unpermute"
    )]
    pub operation: Vec<Operation>,

    #[arg(short, long, value_delimiter = ',', default_value = "single,batch")]
    pub mode: Vec<Mode>,

    /// Bytes per message, imix, mixed or skewed
    #[arg(
        short,
        long,
        value_delimiter = ',',
        default_value = "64,256,1536,2048,16384,imix,mixed"
    )]
    size: Vec<Size>,

    /// Messages in a batch, 1 to 32; a column for each [default: 32, or what fits in 128 KiB]
    #[arg(
        short = 'n',
        long,
        value_name = "COUNT",
        value_delimiter = ',',
        requires = "size"
    )]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_MESSAGES as u64))]
    messages: Vec<usize>,

    /// Bytes of associated data, up to 48 [default: 48, or 13 for CCM]
    #[arg(long, value_name = "BYTES", value_parser = RangedU64ValueParser::<usize>::new().range(..=48))]
    pub ad: Option<usize>,

    /// Milliseconds per row and size
    #[arg(short, long, value_name = "MS", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    pub time: u64,

    /// Put each output this far past its input, modulo 4096; 64 is bad [default: well placed]
    #[arg(long, value_name = "BYTES")]
    pub output_offset: Option<usize>,

    /// Print a JSON list of rows
    #[arg(long, group = "report")]
    pub json: bool,

    /// Print each batch's speed over that of single calls
    #[arg(long, group = "report")]
    pub gain: bool,

    /// Print another build's speed over this one's, and fail where it is more than 5% slower
    #[arg(long, value_name = "PROGRAM", group = "report")]
    pub versus: Option<PathBuf>,
}

impl Options {
    /// Every size, with every count of messages.
    pub fn sizes(&self) -> Result<Vec<Size>> {
        if self.messages.is_empty() {
            return Ok(self.size.clone());
        }
        let mut sizes = Vec::new();
        for size in &self.size {
            for &count in &self.messages {
                let refusal = || format!("--messages needs sizes in bytes, not {size}");
                sizes.push(size.times(count).with_context(refusal)?);
            }
        }
        Ok(sizes)
    }

    pub fn wants_implementation(&self, name: &str) -> bool {
        admits(&self.implementation, name)
    }

    pub fn wants_algorithm(&self, name: &str) -> bool {
        admits(&self.algorithm, name)
    }

    pub fn wants(&self, implementation: &str, algorithm: &str, mode: Mode) -> bool {
        self.wants_implementation(implementation)
            && self.wants_algorithm(algorithm)
            && self.mode.contains(&mode)
    }
}

fn admits(patterns: &[String], name: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, name))
}

pub fn matches(pattern: &str, name: &str) -> bool {
    let pattern = pattern.to_ascii_lowercase();
    pattern
        .strip_suffix('*')
        .map_or(name == pattern, |start| name.starts_with(start))
}
