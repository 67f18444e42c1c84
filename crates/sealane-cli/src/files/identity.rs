//! Whether two names, links or descriptors lead to one file.

use super::directory_of;
use std::ffi::OsString;
use std::fs::File;
use std::path::Path;

/// A file that the output must not be.
pub struct Protected {
    /// What it is to the user, such as "the input".
    pub role: &'static str,
    pub(super) id: Option<FileId>,
    /// For a file that is yet to be made.
    place: Option<(FileId, OsString)>,
}

impl Protected {
    pub fn file(role: &'static str, file: &File) -> Self {
        let (id, place) = (FileId::of_file(file), None);
        Self { role, id, place }
    }

    pub fn future(role: &'static str, path: &Path) -> Self {
        let (id, place) = (None, place_of(path));
        Self { role, id, place }
    }

    pub(super) fn is(&self, id: &Option<FileId>) -> bool {
        self.id.is_some() && self.id == *id
    }

    pub(super) fn is_at(&self, path: &Path) -> bool {
        self.is(&FileId::of_path(path)) || (self.place.is_some() && self.place == place_of(path))
    }
}

fn place_of(path: &Path) -> Option<(FileId, OsString)> {
    let directory = FileId::of_path(directory_of(path))?;
    Some((directory, path.file_name()?.to_owned()))
}

#[cfg(unix)]
#[derive(PartialEq)]
pub(super) enum FileId {
    Inode(u64, u64),
    /// One disk can have several device nodes.
    Disk(u64),
}

#[cfg(unix)]
impl FileId {
    pub fn of_file(file: &File) -> Option<Self> {
        Self::of(&file.metadata().ok()?)
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        Self::of(&path.metadata().ok()?)
    }

    /// Terminals, sockets and `/dev/null` have none: writing to them does not change what is read.
    fn of(metadata: &std::fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};
        match metadata.file_type() {
            kind if kind.is_char_device() || kind.is_socket() => None,
            kind if kind.is_block_device() => Some(Self::Disk(metadata.rdev())),
            _ => Some(Self::Inode(metadata.dev(), metadata.ino())),
        }
    }
}

#[cfg(windows)]
#[derive(PartialEq)]
pub(super) struct FileId(same_file::Handle);

#[cfg(windows)]
impl FileId {
    pub fn of_file(file: &File) -> Option<Self> {
        // Pipes all report the same number.
        file.metadata().ok().filter(std::fs::Metadata::is_file)?;
        let handle = same_file::Handle::from_file(file.try_clone().ok()?);
        handle.ok().map(Self)
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        same_file::Handle::from_path(path).ok().map(Self)
    }
}
