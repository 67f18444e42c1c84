//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use clap::builder::RangedU64ValueParser;

use crate::contestant::{Contestant, Mode, Operation};
use crate::lengths::Lengths;
use crate::workload::{LINE, LONGEST_AD, MAX_BURST, Placement};

/// What packet gateways run.
const TRAFFIC_ALGORITHMS: &[&str] = &[
    "hiae",
    "aegis-128l",
    "aegis-256",
    "aes-128-gcm",
    "aes-256-gcm",
    "aes-128-cmac",
];

fn between(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

/// Times sealane against other libraries, in Gbit/s of plaintext on one core.
///
/// By default it times traffic, in which every packet has a newly drawn length and flow. Options
/// take comma-separated lists. SEALANE_BACKEND chooses sealane's backend.
#[derive(Parser)]
pub struct Options {
    /// Time the same aligned messages over and over, under one key, as papers do
    #[arg(long)]
    pub grid: bool,

    /// sealane, sealane-c, limit or a peer [default: all; in the grid, all but sealane-c]
    #[arg(short, long, value_delimiter = ',')]
    pub implementation: Vec<String>,

    /// An algorithm's name, or the start of one followed by *
    /// [default: HiAE, AEGIS, GCM and CMAC; in the grid, all]
    #[arg(short, long, value_delimiter = ',')]
    pub algorithm: Vec<String>,

    /// [default: all; in the grid, all but rekey]
    #[arg(short, long, value_delimiter = ',')]
    operation: Vec<Operation>,

    #[arg(short, long, value_delimiter = ',', default_value = "single,batch")]
    pub mode: Vec<Mode>,

    /// Bytes per message, a range such as 40-256, imix or skewed
    /// [default: imix,40-1500; in the grid, 64,256,1536,2048,16384,imix]
    #[arg(short, long, value_delimiter = ',')]
    size: Vec<Lengths>,

    /// Messages in a batch, up to 32 [default: 8,32; in the grid, 32 or what fits in 128 KiB]
    #[arg(short, long, value_delimiter = ',', value_parser = between(1, MAX_BURST))]
    burst: Vec<usize>,

    /// How many keys the packets are spread over
    #[arg(short, long, value_delimiter = ',', value_parser = between(1, 10_000_000))]
    #[arg(default_value = "1,100000", conflicts_with = "grid")]
    pub flows: Vec<usize>,

    /// Push each packet's input and output out of the caches before it is timed
    #[arg(long, conflicts_with = "grid")]
    pub cold: bool,

    /// Bytes of associated data [default: 13; in the grid, 48 for all but CCM]
    #[arg(long, value_name = "BYTES", value_parser = between(0, LONGEST_AD))]
    ad: Option<usize>,

    /// Start each input this far into a cache line [default: 50; in the grid, 0]
    #[arg(long, value_name = "BYTES", value_parser = between(0, LINE - 1))]
    offset: Option<usize>,

    /// Put each output this far past its input, modulo 4096; 64 is bad [default: well placed]
    #[arg(long, value_name = "BYTES")]
    output_offset: Option<usize>,

    /// Milliseconds for each figure [default: 100; in the grid, 20]
    #[arg(short, long, value_name = "MS", value_parser = between(1, 1_000_000))]
    time: Option<usize>,

    /// The shared library that bench/peers builds
    #[arg(long, value_name = "LIBRARY")]
    pub peers: Option<PathBuf>,

    /// Print a JSON list of rows
    #[arg(long, group = "report")]
    pub json: bool,

    /// Print each batch's speed over that of single calls
    #[arg(long, group = "report")]
    pub gain: bool,

    /// Print nanoseconds per message
    #[arg(long, group = "report")]
    pub nanos: bool,

    /// Check every row's output, and time nothing
    #[arg(long, group = "report")]
    pub check: bool,
}

impl Options {
    pub fn sizes(&self) -> Vec<Lengths> {
        match (self.size.is_empty(), self.grid) {
            (false, _) => self.size.clone(),
            (true, false) => vec![Lengths::Imix, Lengths::Between(40, 1500)],
            (true, true) => {
                let fixed = [64, 256, 1536, 2048, 16384].map(Lengths::Fixed);
                fixed.into_iter().chain([Lengths::Imix]).collect()
            }
        }
    }

    /// In the grid this may be empty, which leaves the choice to each size.
    pub fn bursts(&self) -> &[usize] {
        match self.burst.is_empty() && !self.grid {
            true => &[8, 32],
            false => &self.burst,
        }
    }

    pub fn ad_len(&self, algorithm: &str) -> usize {
        // The grid follows the HiAE paper, except that ipsec-mb's CCM takes at most 46 bytes.
        let as_in_the_paper = self.grid && !algorithm.ends_with("-ccm");
        self.ad.unwrap_or(if as_in_the_paper { 48 } else { 13 })
    }

    pub fn placement(&self) -> Placement {
        // An ESP payload starts 50 bytes into its Ethernet frame.
        Placement {
            line_offset: self.offset.unwrap_or(if self.grid { 0 } else { 50 }),
            output_offset: self.output_offset,
        }
    }

    pub fn time(&self) -> Duration {
        Duration::from_millis(self.time.unwrap_or(if self.grid { 20 } else { 100 }) as u64)
    }

    pub fn wants_operation(&self, operation: Operation) -> bool {
        match self.operation.is_empty() {
            true => !self.grid || operation != Operation::Rekey,
            false => self.operation.contains(&operation),
        }
    }

    pub fn wants_implementation(&self, name: &str) -> bool {
        let by_default = !self.grid || name != crate::through_c::NAME;
        admits(&self.implementation, name, by_default)
    }

    pub fn wants_algorithm(&self, name: &str) -> bool {
        let by_default = self.grid || TRAFFIC_ALGORITHMS.contains(&name);
        admits(&self.algorithm, name, by_default)
    }

    pub fn wants(&self, contestant: &Contestant) -> bool {
        self.wants_implementation(contestant.implementation)
            && self.wants_algorithm(contestant.algorithm)
            && self.mode.contains(&contestant.mode)
    }
}

fn admits(patterns: &[String], name: &str, by_default: bool) -> bool {
    (patterns.is_empty() && by_default) || patterns.iter().any(|pattern| matches(pattern, name))
}

pub fn matches(pattern: &str, name: &str) -> bool {
    let pattern = pattern.to_ascii_lowercase();
    pattern
        .strip_suffix('*')
        .map_or(name == pattern, |start| name.starts_with(start))
}
