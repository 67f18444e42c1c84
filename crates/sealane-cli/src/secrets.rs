//! Getting a key or passphrase from the user, and saving a new key.

use crate::args::SecretArgs;
use crate::failure::{Failure, Result};
use crate::files::{Access, Input, Protected, Staged, is_dash, quote, read_key_file};
use sealane_file::{Key, Passphrase, Secret, parse_key_file, parse_passphrase_file};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use zeroize::Zeroizing;

/// A secret's file is read at once, to fail early. The prompt waits until nothing else can be refused.
pub enum Credential {
    File(Secret, Protected),
    Prompt,
}

impl Credential {
    pub fn load(args: &SecretArgs, input: &Input) -> Result<Self> {
        let (path, role) = match (&args.key_file, &args.passphrase_file) {
            (Some(path), _) => (path, "the key file"),
            (_, Some(path)) => (path, "the passphrase file"),
            (None, None) => return Ok(Self::Prompt),
        };
        let name = format!("{role} {}", quote(path));
        let unreadable = |error| Failure::reading(&name, error);
        let file = File::open(path).map_err(unreadable)?;
        let protected = Protected::file(role, &file);
        if input.would_be_drained_by(&protected) {
            let message = format!("{name} and the input are the same stream");
            return Err(Failure::usage(message));
        }
        let bytes = read_key_file(file).map_err(unreadable)?;
        let secret = match args.key_file {
            Some(_) => parse_key_file(&bytes).map(Secret::Key),
            None => parse_passphrase_file(&bytes).map(Secret::Passphrase),
        };
        let secret = secret.map_err(|error| Failure::other(format!("{name}: {error}")))?;
        Ok(Self::File(secret, protected))
    }

    pub fn protected(&self) -> Option<&Protected> {
        match self {
            Self::File(_, protected) => Some(protected),
            Self::Prompt => None,
        }
    }

    pub fn for_opening(self) -> Result<Secret> {
        match self {
            Self::File(secret, _) => Ok(secret),
            Self::Prompt => ask("Passphrase: ").map(Secret::Passphrase),
        }
    }

    /// A typing error in a new passphrase would lose the data, so it is asked twice.
    pub fn for_sealing(self) -> Result<Secret> {
        if let Self::File(secret, _) = self {
            return Ok(secret);
        }
        let passphrase = ask("New passphrase: ")?;
        if ask("Repeat it: ")?.as_str() != passphrase.as_str() {
            return Err(Failure::other("the two passphrases differ"));
        }
        Ok(Secret::Passphrase(passphrase))
    }
}

fn ask(prompt: &str) -> Result<Passphrase> {
    let typed = rpassword::prompt_password(prompt).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::Interrupted => {
            Failure::other("no passphrase was given")
        }
        _ => Failure::other(format!(
            "cannot ask for a passphrase at the terminal: {error}; use --passphrase-file"
        )),
    })?;
    Passphrase::new(&Zeroizing::new(typed)).map_err(Failure::other)
}

/// A fresh key whose file does not have its name yet, so that a failed run leaves no stray key.
pub struct NewKey<'a> {
    pub key: Key,
    path: &'a Path,
    staged: Staged,
}

impl<'a> NewKey<'a> {
    const ROLE: &'static str = "the key file";

    pub fn generate(path: &'a Path) -> Result<Self> {
        if is_dash(path) {
            return Err(Failure::usage("a new key needs a file name, not -"));
        }
        if path.symlink_metadata().is_ok() {
            return Err(unsaved(path, io::ErrorKind::AlreadyExists.into()));
        }
        let key = Key::generate().map_err(Failure::other)?;
        let staged = Staged::create(path, Access::Owner).map_err(|error| unsaved(path, error))?;
        let written = staged.file().write_all(&key.to_key_file());
        written.map_err(|error| unsaved(path, error))?;
        Ok(Self { key, path, staged })
    }

    pub fn protected(&self) -> Protected {
        Protected::future(Self::ROLE, self.path)
    }

    /// Syncs the key file and gives it its name.
    pub fn save(self) -> Result<Protected> {
        let protected = Protected::file(Self::ROLE, self.staged.file());
        let published = self.staged.publish(false);
        published.map_err(|error| unsaved(self.path, error))?;
        Ok(protected)
    }
}

fn unsaved(path: &Path, error: io::Error) -> Failure {
    let name = quote(path);
    if error.kind() == io::ErrorKind::AlreadyExists {
        return Failure::other(format!(
            "{name} exists, and a key file is never overwritten; to use that key, pass it with -k"
        ));
    }
    Failure::writing(&name, error)
}
