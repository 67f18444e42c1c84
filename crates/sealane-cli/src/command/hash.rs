//! `hash`: a digest for each file, or for each line.

use super::catalogue::find;
use super::print_line;
use crate::args;
use crate::failure::{Failure, Result};
use crate::files::{Content, Input, Output};
use sealane::{Backend, Digest, Error, Hash, HashStream};
use std::fmt::Write as _;
use std::io::{Read, Write};
use std::path::Path;

/// A longer line is hashed in pieces.
const BUFFER: usize = 1 << 16;
const BOM: &[u8] = "\u{feff}".as_bytes();

pub fn hash(args: &args::Hash, backend: Backend) -> Result<()> {
    let hash = Hash::new(find(&args.algorithm, args.research)?)?.with_backend(backend);
    if args.lines {
        // Going on after a failure would pair digests with the wrong lines.
        let mut paths = args.files.iter();
        return paths.try_for_each(|path| hash_lines(hash, &Input::open(Some(path))?));
    }
    let mut outcome = Ok(());
    for path in &args.files {
        match Input::open(Some(path)).and_then(|input| digest(hash, &input)) {
            Ok(digest) => print_line(labelled(&digest, path))?,
            Err(failure) => outcome = Err(failure.shown()),
        }
    }
    outcome
}

fn digest(hash: Hash, input: &Input) -> Result<Digest> {
    let refused = |error| Failure::other(error).about(&input.name);
    let (algorithm, limit) = (hash.algorithm(), hash.algorithm().max_message_len());
    let too_long = || refused(Error::MessageTooLong { algorithm, limit });
    if input.len.is_some_and(|len| len > limit) {
        return Err(too_long());
    }
    if let Ok(mut stream) = hash.stream() {
        input.for_each_piece(|piece| stream.update(piece).map_err(refused))?;
        return stream.finish().map_err(refused);
    }
    let mut bytes = Vec::new();
    let read = (&input.file).take(limit + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Failure::reading(&input.name, error))? as u64 > limit {
        return Err(too_long());
    }
    hash.digest(&bytes).map_err(refused)
}

/// As in `sha256sum`, a line whose name has escapes starts with a backslash.
fn labelled(digest: &Digest, path: &Path) -> String {
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() || matches!(character, '\\' | '\u{2028}' | '\u{2029}') {
                name.extend(character.escape_default());
            } else {
                name.push(character);
            }
        }
        let _ = write!(name, "{}", chunk.invalid().escape_ascii());
    }
    let mark = if name.contains('\\') { "\\" } else { "" };
    format!("{mark}{}  {name}", base16ct::lower::encode_string(digest))
}

fn hash_lines(hash: Hash, input: &Input) -> Result<()> {
    let mut lines = Lines {
        hash,
        name: &input.name,
        output: Output::stdout(Content::Plaintext, &[&input.protected])?,
        done: 0,
        long_line: None,
    };
    let mut pending = Vec::new();
    input.for_each_piece(|piece| {
        let whole = piece.iter().rposition(|&byte| byte == b'\n');
        let (ended, rest) = piece.split_at(whole.map_or(0, |at| at + 1));
        if !ended.is_empty() {
            pending.extend_from_slice(ended);
            lines.finish(&pending)?;
            pending.clear();
        }
        pending.extend_from_slice(rest);
        if pending.len() > BUFFER {
            // The last byte may be the first of a line end.
            let len = pending.len() - 1;
            lines.continue_long_line(&pending[..len])?;
            pending.drain(..len);
        }
        Ok(())
    })?;
    lines.finish(&pending)
}

struct Lines<'a> {
    hash: Hash,
    name: &'a str,
    output: Output,
    done: u64,
    /// The start of the current line, if that was too long to keep.
    long_line: Option<HashStream>,
}

impl Lines<'_> {
    fn continue_long_line(&mut self, bytes: &[u8]) -> Result<()> {
        let bytes = self.without_bom(bytes);
        let (algorithm, limit) = (
            self.hash.algorithm(),
            self.hash.algorithm().max_message_len(),
        );
        let stream = self.long_line.take().or_else(|| self.hash.stream().ok());
        let mut stream =
            stream.ok_or_else(|| self.refused(Error::MessageTooLong { algorithm, limit }))?;
        stream.update(bytes).map_err(|error| self.refused(error))?;
        self.long_line = Some(stream);
        Ok(())
    }

    /// Prints the digests of the lines that end in `text`.
    fn finish(&mut self, text: &[u8]) -> Result<()> {
        let lines = self
            .without_bom(text)
            .split_inclusive(|&byte| byte == b'\n');
        let mut lines = lines.map(|line| match line {
            [line @ .., b'\r', b'\n'] | [line @ .., b'\n'] | line => line,
        });
        if let Some(mut stream) = self.long_line.take() {
            let digest = stream
                .update(lines.next().unwrap_or_default())
                .and(stream.finish());
            self.print(&[digest.map_err(|error| self.refused(error))?])?;
        }
        let lines = Vec::from_iter(lines);
        let mut digests = vec![Digest::default(); lines.len()];
        if self.hash.digest_batch(&lines, &mut digests).is_ok() {
            return self.print(&digests);
        }
        // A batch does not say which input it refuses.
        lines.iter().try_for_each(|line| {
            let digest = self.hash.digest(line);
            self.print(&[digest.map_err(|error| self.refused(error))?])
        })
    }

    fn without_bom<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        let is_start = self.done == 0 && self.long_line.is_none();
        text.strip_prefix(BOM).filter(|_| is_start).unwrap_or(text)
    }

    fn print(&mut self, digests: &[Digest]) -> Result<()> {
        let mut rows = vec![[b'\n'; 2 * size_of::<Digest>() + 1]; digests.len()];
        for (digest, row) in digests.iter().zip(&mut rows) {
            base16ct::lower::encode(digest, row).expect("a row has room");
        }
        self.done += digests.len() as u64;
        let written = self.output.file().write_all(rows.as_flattened());
        written.map_err(Failure::on_stdout)
    }

    fn refused(&self, error: Error) -> Failure {
        Failure::other(error).about(&format!("{}, line {}", self.name, self.done + 1))
    }
}
