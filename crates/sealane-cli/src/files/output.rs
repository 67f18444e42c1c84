//! Where a command's data goes, and everything that is refused on the way there.

use super::identity::FileId;
use super::staged::sync_if_possible;
use super::{Access, Protected, Staged, is_dash, quote, read_key_file, unbuffered, widen_pipe};
use crate::failure::{Failure, Result};
use sealane_file::MAX_KEY_FILE_LEN;
use std::fs::{File, FileType};
use std::io::{self, IsTerminal};
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Ciphertext,
    Plaintext,
}

pub struct Output {
    pub name: String,
    target: Target,
}

enum Target {
    /// Standard output, a device or a FIFO, written as the data comes.
    Stream(File),
    /// A regular file, which gets its name when it is whole.
    File { staged: Staged, replace: bool },
}

impl Output {
    pub fn stdout(content: Content, protected: &[&Protected]) -> Result<Self> {
        let file = unbuffered(io::stdout()).map_err(Failure::on_stdout)?;
        let name = "standard output".to_owned();
        let id = FileId::of_file(&file);
        refuse_if_protected(&name, protected.iter().find(|file| file.is(&id)))?;
        Self::stream(name, file, content)
    }

    pub fn open(
        path: &Path,
        content: Content,
        force: bool,
        protected: &[&Protected],
    ) -> Result<Self> {
        if is_dash(path) || is_link_to_stdout(path) {
            return Self::stdout(content, protected);
        }
        let name = quote(path);
        refuse_if_protected(&name, protected.iter().find(|file| file.is_at(path)))?;
        let unwritable = |error| Failure::writing(&name, error);
        let refuse = |why| Err(Failure::other(format!("{name} {why}")));
        let path = match path.metadata().map(|metadata| metadata.file_type()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(unwritable(error)),
            Err(_) if path.is_symlink() => {
                return refuse("is a link to a file that does not exist");
            }
            Err(_) => path.to_owned(),
            Ok(kind) if kind.is_dir() => return refuse("is a directory; give -o a file name"),
            Ok(kind) if kind.is_file() && holds_a_key(path) => {
                return refuse("holds a key, and a key file is never overwritten; move it away");
            }
            Ok(kind) if kind.is_file() && may_hide_a_key(path) => {
                return refuse("cannot be read, and so could hold a key; move it away");
            }
            Ok(kind) if kind.is_file() && !force => return Err(exists(&name)),
            // A link stays a link: the file behind it is replaced.
            Ok(kind) if kind.is_file() => path.canonicalize().map_err(unwritable)?,
            Ok(kind) if is_disk(kind) && !force => return refuse("is a disk; -f overwrites it"),
            Ok(_) => {
                let file = File::options().write(true).open(path).map_err(unwritable)?;
                return Self::stream(name, file, content);
            }
        };
        let access = match content {
            Content::Ciphertext => Access::Default,
            Content::Plaintext => Access::Owner,
        };
        let staged = Staged::create(&path, access).map_err(unwritable)?;
        let replace = force;
        let target = Target::File { staged, replace };
        Ok(Self { name, target })
    }

    fn stream(name: String, file: File, content: Content) -> Result<Self> {
        if content == Content::Ciphertext && file.is_terminal() {
            return Err(Failure::usage(format!(
                "{name} is a terminal, and ciphertext is binary; send it to a file or a pipe"
            )));
        }
        widen_pipe(&file);
        let target = Target::Stream(file);
        Ok(Self { name, target })
    }

    pub fn file(&self) -> &File {
        match &self.target {
            Target::Stream(file) => file,
            Target::File { staged, .. } => staged.file(),
        }
    }

    /// Whether others see the bytes as soon as they are written.
    pub fn is_stream(&self) -> bool {
        matches!(self.target, Target::Stream(_))
    }

    /// Checks against a file made since [`open`](Self::open). Where letter case is ignored, only now can two
    /// spellings be seen to be one name.
    pub fn check_against(&self, protected: &Protected) -> Result<()> {
        match &self.target {
            Target::File { staged, .. } if protected.is_at(staged.destination()) => {
                refuse_if_protected(&self.name, Some(&protected))
            }
            _ => Ok(()),
        }
    }

    /// Does the slow part of [`commit`](Self::commit) ahead of it.
    pub fn sync(&self) -> Result<()> {
        sync_if_possible(self.file()).map_err(|error| Failure::writing(&self.name, error))
    }

    /// Declares the data whole. Without this call, a file never appears.
    pub fn commit(self) -> Result<()> {
        let committed = match self.target {
            Target::File { staged, replace } => staged.publish(replace),
            // Storage may report a failed write only when it is synced.
            Target::Stream(file) => match file.metadata() {
                Ok(metadata) if metadata.is_file() || is_disk(metadata.file_type()) => {
                    sync_if_possible(&file)
                }
                _ => Ok(()),
            },
        };
        committed.map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => exists(&self.name),
            _ => Failure::writing(&self.name, error),
        })
    }
}

fn exists(name: &str) -> Failure {
    Failure::other(format!(
        "{name} exists; -f replaces it, or -o names another file"
    ))
}

fn refuse_if_protected(name: &str, found: Option<&&Protected>) -> Result<()> {
    found.map_or(Ok(()), |file| {
        let message = format!("{name} is {}, and cannot be the output too", file.role);
        Err(Failure::usage(message))
    })
}

/// `/dev/stdout` means the stream, even when the shell has sent that to a regular file.
fn is_link_to_stdout(path: &Path) -> bool {
    let stdout = || unbuffered(io::stdout()).map(|file| Protected::file("standard output", &file));
    path.is_symlink() && stdout().is_ok_and(|stdout| stdout.is_at(path))
}

fn holds_a_key(path: &Path) -> bool {
    let bytes = File::open(path).and_then(read_key_file);
    bytes.is_ok_and(|bytes| sealane_file::parse_key_file(&bytes).is_ok())
}

fn may_hide_a_key(path: &Path) -> bool {
    let could_be_a_key = |len| (1..=MAX_KEY_FILE_LEN as u64).contains(&len);
    File::open(path).is_err() && path.metadata().is_ok_and(|file| could_be_a_key(file.len()))
}

#[cfg(unix)]
fn is_disk(kind: FileType) -> bool {
    std::os::unix::fs::FileTypeExt::is_block_device(&kind)
}

#[cfg(windows)]
fn is_disk(_: FileType) -> bool {
    false
}
