//! The file or stream that a command reads.

use super::{Protected, is_dash, quote, unbuffered, widen_pipe};
use crate::failure::{Failure, Result};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::path::Path;

pub struct Input<'a> {
    pub file: File,
    /// `None` for standard input.
    pub path: Option<&'a Path>,
    pub name: String,
    /// The bytes that a regular file has left.
    pub len: Option<u64>,
    pub protected: Protected,
}

impl<'a> Input<'a> {
    pub fn open(path: Option<&'a Path>) -> Result<Self> {
        let path = path.filter(|path| !is_dash(path));
        let name = path.map_or_else(|| "standard input".to_owned(), quote);
        let unreadable = |error| Failure::reading(&name, error);
        let opened = path.map_or_else(|| unbuffered(io::stdin()), File::open);
        let mut file = opened.map_err(unreadable)?;
        let len = match file.metadata() {
            Ok(metadata) if metadata.is_dir() => {
                return Err(Failure::other(format!(
                    "{name} is a directory; pack it first, as in `tar c DIR | sealane ...`"
                )));
            }
            Ok(metadata) if metadata.is_file() => {
                let position = file.stream_position().unwrap_or(0);
                Some(metadata.len().saturating_sub(position))
            }
            _ => None,
        };
        widen_pipe(&file);
        Ok(Self {
            protected: Protected::file("the input", &file),
            file,
            path,
            name,
            len,
        })
    }

    /// Passes on all that is left, as it comes.
    pub fn for_each_piece(&self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut reader = BufReader::with_capacity(1 << 18, &self.file);
        loop {
            let piece = reader.fill_buf();
            let piece = piece.map_err(|error| Failure::reading(&self.name, error))?;
            let len = piece.len();
            if len == 0 {
                return Ok(());
            }
            take(piece)?;
            reader.consume(len);
        }
    }

    /// For an error met before there is an output.
    pub fn failure(&self, error: sealane_file::Error) -> Failure {
        Failure::of_file(error, &self.name, "the output")
    }

    /// Whether reading `other` would take bytes from this input, as `-k /dev/stdin` does.
    pub fn would_be_drained_by(&self, other: &Protected) -> bool {
        let is_stream = self.path.is_none() || self.len.is_none();
        is_stream && self.protected.is(&other.id)
    }
}
