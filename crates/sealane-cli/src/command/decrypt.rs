//! `decrypt` and `verify`.

use super::{EXTENSION, print_line};
use crate::args::{ByteRange, Decrypt, Source};
use crate::failure::{Failure, Result};
use crate::files::{Content, Input, Output};
use crate::progress::Progress;
use crate::secrets::Credential;
use sealane::Backend;
use sealane_file::{Error, Header, KeySource, Reader};
use std::fs::File;
use std::io::{self, IsTerminal, Seek};
use std::path::{Path, PathBuf};

pub fn decrypt(args: &Decrypt, backend: Backend) -> Result<()> {
    let input = Input::open(args.source.input.as_deref())?;
    if args.range.is_some() && (&input.file).stream_position().is_err() {
        let message = format!(
            "--range needs a file that can seek, and {} cannot",
            input.name
        );
        return Err(Failure::usage(message));
    }
    let credential = Credential::load(&args.source.secret, &input)?;
    let header = read_header(&input)?;
    let key_file = credential.protected();
    let protected: Vec<_> = key_file.into_iter().chain([&input.protected]).collect();
    let path = output_path(args, &input)?;
    let output = Output::open(
        &path,
        Content::Plaintext,
        args.destination.force,
        &protected,
    )?;
    let mut reader = unlock(&input, header, credential, backend)?;

    let mut total = expected_len(&input, &header);
    if let Some(ByteRange { start, len }) = args.range {
        total = total.map(|total| total.saturating_sub(start).min(len));
    }
    let progress = Progress::start("decrypting", total, output.file().is_terminal());
    let sink = progress.watch(output.file());
    let copied = match args.range {
        Some(ByteRange { start, len }) => reader.copy_range(start, len, sink),
        None => reader.copy_to(sink, args.source.threads()),
    };
    copied.map_err(|error| Failure::of_file(error, &input.name, &output.name))?;
    progress.syncing();
    output.commit()
}

pub fn verify(args: &Source, backend: Backend) -> Result<()> {
    let input = Input::open(args.input.as_deref())?;
    let credential = Credential::load(&args.secret, &input)?;
    let header = read_header(&input)?;
    let reader = unlock(&input, header, credential, backend)?;
    let progress = Progress::start("verifying", expected_len(&input, &header), false);
    let copied = reader.copy_to(progress.watch(io::sink()), args.threads());
    drop(progress);
    let len = copied.map_err(|error| input.failure(error))?;
    print_line(format!("{}: authentic, {len} bytes", input.name))
}

pub(super) fn read_header(input: &Input) -> Result<Header> {
    if input.file.is_terminal() {
        let message = format!("{} is a terminal; name an encrypted file", input.name);
        return Err(Failure::usage(message));
    }
    Header::read_from(&mut &input.file).map_err(|error| input.failure(error))
}

fn unlock<'a>(
    input: &'a Input,
    header: Header,
    credential: Credential,
    backend: Backend,
) -> Result<Reader<&'a File>> {
    if matches!(credential, Credential::Prompt) && header.key_source() == KeySource::Key {
        return Err(input.failure(Error::NeedsKey));
    }
    Reader::after_header(&input.file, header, &credential.for_opening()?, backend)
        .map_err(|error| input.failure(error))
}

fn expected_len(input: &Input, header: &Header) -> Option<u64> {
    header.unverified_plaintext_len(input.len?).ok()
}

fn output_path(args: &Decrypt, input: &Input) -> Result<PathBuf> {
    let is_sealed = |path: &Path| {
        let extension = path.extension();
        extension.is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
    };
    match (&args.destination.output, input.path) {
        (Some(path), _) => Ok(path.clone()),
        (None, None) => Ok(PathBuf::from("-")),
        (None, Some(_)) if args.range.is_some() => Err(Failure::usage(
            "--range needs -o OUT or -o -, so that a part never takes the whole file's name",
        )),
        (None, Some(path)) if is_sealed(path) => Ok(match path.with_extension("") {
            // The leading dot keeps it from meaning standard output.
            stem if stem == Path::new("-") => PathBuf::from("./-"),
            stem => stem,
        }),
        (None, Some(_)) => Err(Failure::usage(format!(
            "{} does not end in .{EXTENSION}; name the output with -o",
            input.name
        ))),
    }
}
