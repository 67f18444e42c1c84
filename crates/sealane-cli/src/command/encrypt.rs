//! `keygen` and `encrypt`.

use super::EXTENSION;
use crate::args::Encrypt;
use crate::failure::{Failure, Result};
use crate::files::{Content, Input, Output, Protected, quote};
use crate::progress::Progress;
use crate::secrets::{Credential, NewKey};
use sealane::Backend;
use sealane_file::{Secret, Writer};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

pub fn keygen(path: &Path) -> Result<()> {
    NewKey::generate(path)?.save()?;
    remind_to_keep(path);
    Ok(())
}

pub fn encrypt(args: &Encrypt, backend: Backend) -> Result<()> {
    let input = Input::open(args.source.input.as_deref())?;
    let Some(key_path) = &args.new_key else {
        let credential = Credential::load(&args.source.secret, &input)?;
        let output = open_output(args, &input, credential.protected())?;
        let _progress = seal(args, &input, &output, &credential.for_sealing()?, backend)?;
        return output.commit();
    };

    let new_key = NewKey::generate(key_path)?;
    let output = open_output(args, &input, Some(&new_key.protected()))?;
    let secret = Secret::Key(new_key.key.clone());
    // The key is on disk before anyone can see ciphertext, and no sooner than that requires.
    let progress = if output.is_stream() {
        new_key.save()?;
        seal(args, &input, &output, &secret, backend)?
    } else {
        let progress = seal(args, &input, &output, &secret, backend)?;
        output.sync()?;
        output.check_against(&new_key.save()?)?;
        progress
    };
    output.commit()?;
    drop(progress);
    remind_to_keep(key_path);
    Ok(())
}

fn open_output(args: &Encrypt, input: &Input, key_file: Option<&Protected>) -> Result<Output> {
    let path = match (&args.destination.output, input.path) {
        (Some(path), _) => path.clone(),
        (None, Some(path)) => path.with_added_extension(EXTENSION),
        (None, None) => PathBuf::from("-"),
    };
    let protected: Vec<_> = key_file.into_iter().chain([&input.protected]).collect();
    let force = args.destination.force;
    Output::open(&path, Content::Ciphertext, force, &protected)
}

/// Returns the progress bar, to be kept up while the output is synced.
fn seal(
    args: &Encrypt,
    input: &Input,
    output: &Output,
    secret: &Secret,
    backend: Backend,
) -> Result<Progress> {
    let failed = |error| Failure::of_file(error, &input.name, &output.name);
    let writer = Writer::with_cipher(output.file(), secret, args.cipher, backend);
    let mut writer = writer.map_err(failed)?;
    let progress = Progress::start("encrypting", input.len, input.file.is_terminal());
    let copied = writer.copy_from(progress.watch(&input.file), args.source.threads());
    copied.and_then(|_| writer.finish()).map_err(failed)?;
    progress.syncing();
    Ok(progress)
}

fn remind_to_keep(key_path: &Path) {
    let mut stderr = io::stderr();
    if stderr.is_terminal() {
        let name = quote(key_path);
        let _ = writeln!(
            stderr,
            "The new key is in {name}. Keep a copy: nothing decrypts without it."
        );
    }
}
