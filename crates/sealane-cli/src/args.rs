//! The command line. The doc comments here are the text of `--help`.

use clap::{Args, Parser, Subcommand};
use sealane::catalogue;
use sealane_file::Cipher;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// Fast authenticated encryption for files and streams
#[derive(Parser)]
#[command(
    name = "sealane",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  sealane encrypt --new-key my.key notes.txt    make a key, and write notes.txt.sealed
  sealane decrypt -k my.key notes.txt.sealed    write notes.txt again
  tar c photos | sealane encrypt -p -o photos.tar.sealed

Exit status:
  0 done   1 input/output or other failure   2 wrong usage
  3 wrong key or passphrase   4 damaged, truncated or forged data

SEALANE_BACKEND names the instruction set to use; see `sealane backends`."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Make a new key file
    #[command(after_help = "Example:\n  sealane keygen my.key")]
    Keygen {
        /// The file to create; it is never overwritten
        #[arg(value_name = "KEYFILE")]
        key_file: PathBuf,
    },
    /// Encrypt IN to IN.sealed
    #[command(after_help = "\
Examples:
  sealane encrypt --new-key my.key notes.txt
  sealane encrypt -k my.key -o /backup/disk.sealed disk.img
  tar c photos | sealane encrypt -p -o photos.tar.sealed")]
    #[command(
        override_usage = "sealane encrypt KEY [-c CIPHER] [-o OUT] [-f] [-j THREADS] [IN]\n\n\
        KEY is -k KEYFILE, -p, --passphrase-file FILE or --new-key KEYFILE"
    )]
    Encrypt(Encrypt),
    /// Decrypt IN.sealed to IN
    #[command(after_help = "\
Examples:
  sealane decrypt -k my.key notes.txt.sealed
  sealane decrypt -p -o - photos.tar.sealed | tar x
  sealane decrypt -k my.key --range 1048576:4096 -o block disk.sealed")]
    #[command(
        override_usage = "sealane decrypt KEY [-o OUT] [-f] [-j THREADS] [--range START:LENGTH] [IN]\n\n\
        KEY is -k KEYFILE, -p or --passphrase-file FILE"
    )]
    Decrypt(Decrypt),
    /// Check that an encrypted file is whole and authentic, and write no plaintext
    #[command(after_help = "Example:\n  sealane verify -k my.key notes.txt.sealed")]
    #[command(override_usage = "sealane verify KEY [-j THREADS] [IN]\n\n\
        KEY is -k KEYFILE, -p or --passphrase-file FILE")]
    Verify(Source),
    /// Show an encrypted file's format, cipher, key source and size; needs no key
    #[command(after_help = "Example:\n  sealane info notes.txt.sealed")]
    Info {
        /// The encrypted file, or - for standard input
        file: PathBuf,
    },
    /// List the algorithms and their status
    List {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// List the backends that this CPU runs, best first
    Backends,
    /// Measure single and batch throughput on one core
    #[command(
        after_help = "Examples:\n  sealane speed\n  SEALANE_BACKEND=portable sealane speed hiae"
    )]
    Speed(Speed),
    /// Print the Areion digest of each file, or of each line
    #[command(after_help = "\
Examples:
  sealane hash notes.txt
  sealane hash --lines words.txt
  sealane hash -a areion512-md-len64 disk.img")]
    Hash(Hash),
    /// Run one algorithm from standard input to standard output, for test values
    ///
    /// The key is visible to other users of the machine, and a repeated nonce can give it away.
    /// Use `encrypt` for real data.
    #[command(
        subcommand,
        after_help = "\
Example:
  printf hello | sealane raw seal -a hiae --key $(printf %064x 1) \\
    --nonce $(printf %032x 2) | od -An -tx1"
    )]
    Raw(Raw),
    /// Print a script that completes this command in a shell
    #[command(after_help = "\
Examples:
  source <(sealane completions bash)
  sealane completions fish > ~/.config/fish/completions/sealane.fish")]
    Completions {
        /// The shell that will run the script
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    #[command(after_help = "Example:\n  sealane man | man -l -")]
    Man,
}

/// The group is named so that `encrypt` can add `--new-key` to it.
#[derive(Args)]
#[group(id = "secret", required = true, multiple = false)]
pub struct SecretArgs {
    /// Use the key in this file
    #[arg(short, long = "key-file", value_name = "KEYFILE")]
    pub key_file: Option<PathBuf>,
    /// Ask for a passphrase at the terminal
    #[arg(short, long)]
    pub passphrase: bool,
    /// Use the first line of this file as the passphrase
    #[arg(long, value_name = "FILE")]
    pub passphrase_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Source {
    #[command(flatten)]
    pub secret: SecretArgs,
    /// Use up to this many threads, 16 at most [default: one per core, up to 4]
    #[arg(short = 'j', long, value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
    /// The file to read; with none, or -, standard input
    #[arg(value_name = "IN")]
    pub input: Option<PathBuf>,
}

impl Source {
    /// Reading and writing are each serial, so a fast cipher has little use for more than the default.
    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(|| cores().min(4), usize::from)
    }
}

#[derive(Args)]
pub struct Destination {
    /// Write here; - is standard output, the default when reading standard input
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(short, long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Encrypt {
    #[command(flatten)]
    pub source: Source,
    /// Make a new key, save it in this file and use it
    #[arg(long, value_name = "KEYFILE", group = "secret", display_order = 0)]
    pub new_key: Option<PathBuf>,
    /// The cipher; `sealane list` marks those that files can use
    #[arg(short, long, value_parser = parse_cipher, default_value = Cipher::default().name())]
    pub cipher: Cipher,
    #[command(flatten)]
    pub destination: Destination,
}

#[derive(Args)]
pub struct Decrypt {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub destination: Destination,
    /// Decrypt only these bytes of the plaintext; with no LENGTH, up to the end
    #[arg(long, value_name = "START:LENGTH", value_parser = parse_range)]
    pub range: Option<ByteRange>,
}

#[derive(Clone, Copy)]
pub struct ByteRange {
    pub start: u64,
    pub len: u64,
}

#[derive(Args)]
pub struct Choice {
    /// Allow algorithms that are superseded, broken or unanalysed
    #[arg(long)]
    pub research: bool,
    /// The length of the tag [default: the algorithm's first, in `sealane list`]
    #[arg(long, value_name = "BYTES")]
    pub tag_size: Option<usize>,
}

#[derive(Args)]
pub struct Speed {
    /// What to measure [default: all]
    #[arg(value_name = "ALGORITHM")]
    pub algorithms: Vec<String>,
    #[command(flatten)]
    pub choice: Choice,
}

#[derive(Args)]
pub struct Hash {
    /// The hash, from `sealane list`
    #[arg(short, long, value_name = "NAME", default_value = catalogue::AREION512_MD.name())]
    pub algorithm: String,
    /// Allow algorithms that are superseded, broken or unanalysed
    #[arg(long)]
    pub research: bool,
    /// Print a digest for each line, without its line end
    #[arg(long)]
    pub lines: bool,
    /// The files to read; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    pub files: Vec<PathBuf>,
}

#[derive(Subcommand)]
pub enum Raw {
    /// Encrypt: write the ciphertext, then the tag
    Seal(RawCipher),
    /// Decrypt ciphertext and tag; write nothing unless the tag is right
    Open(RawCipher),
    /// Write the tag of the input
    Mac(RawKeyed),
    /// Put each block of the input through a permutation
    Permute(RawPermutation),
    /// Undo `permute`
    Unpermute(RawPermutation),
}

#[derive(Args)]
pub struct RawPermutation {
    /// The permutation, from `sealane list`
    #[arg(short, long, value_name = "NAME")]
    pub algorithm: String,
    /// Allow algorithms that are superseded, broken or unanalysed
    #[arg(long)]
    pub research: bool,
}

#[derive(Args)]
pub struct RawKeyed {
    /// The algorithm, from `sealane list`
    #[arg(short, long, value_name = "NAME")]
    pub algorithm: String,
    #[command(flatten)]
    pub choice: Choice,
    /// The key
    #[arg(long, value_name = "HEX")]
    pub key: String,
    /// The nonce or IV, which all but ECB need
    #[arg(long, value_name = "HEX")]
    pub nonce: Option<String>,
}

#[derive(Args)]
pub struct RawCipher {
    #[command(flatten)]
    pub keyed: RawKeyed,
    /// Associated data
    #[arg(long, value_name = "HEX")]
    pub ad: Option<String>,
}

fn parse_cipher(name: &str) -> Result<Cipher, String> {
    Cipher::by_name(name).ok_or_else(|| {
        let names: Vec<_> = Cipher::all().iter().map(|cipher| cipher.name()).collect();
        let offer = format!("files can use {}", names.join(", "));
        match catalogue::find(name) {
            Err(why @ sealane::Error::Research(_)) => format!("{why}\n{offer}"),
            _ => offer,
        }
    })
}

fn parse_threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a number, 1 or more")
}

fn parse_range(text: &str) -> Result<ByteRange, &'static str> {
    let range = text.split_once(':').and_then(|(start, len)| {
        let start = start.parse().ok()?;
        let len = match len {
            "" => u64::MAX,
            digits => digits.parse().ok()?,
        };
        Some(ByteRange { start, len })
    });
    range.ok_or("expected two numbers of bytes, such as 4096:100")
}
