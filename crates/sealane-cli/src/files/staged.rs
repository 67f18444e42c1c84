//! A file that appears under its name only when it is whole and synced.
//!
//! On Linux it has no name until then, so not even a kill or a power cut leaves part of it. Elsewhere, and on
//! file systems without `O_TMPFILE`, it has a hidden name that is removed on failure and on any signal that
//! can be caught.

use super::cleanup::Temporary;
use super::directory_of;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// Who may read a new file. On Windows it inherits the directory's rules either way.
#[derive(Clone, Copy)]
pub enum Access {
    Owner = 0o600,
    /// Whatever the umask allows.
    Default = 0o666,
}

pub struct Staged {
    file: File,
    /// `None` while the file has no name.
    temporary: Option<Temporary>,
    destination: PathBuf,
}

impl Staged {
    pub fn create(destination: &Path, access: Access) -> io::Result<Self> {
        // `new/` would otherwise fail only at the end, after all the work.
        if !ends_in_file_name(destination) {
            return Err(io::Error::other("it names a directory; give a file name"));
        }
        let directory = directory_of(destination);
        let (file, temporary) = match unnamed::create(directory, access) {
            Some(file) => (file, None),
            None => {
                let (file, name) = Temporary::make(directory, |path| create_new(path, access))?;
                (file, Some(name))
            }
        };
        Ok(Self {
            file,
            temporary,
            destination: destination.to_owned(),
        })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    /// Without `replace`, a file that has taken the name meanwhile stays, and the error is `AlreadyExists`.
    pub fn publish(self, replace: bool) -> io::Result<()> {
        sync_if_possible(&self.file)?;
        let directory = directory_of(&self.destination);
        let link = |path: &Path| unnamed::link(&self.file, path);
        match self.temporary {
            Some(temporary) => temporary.rename(&self.destination, replace)?,
            None => match link(&self.destination) {
                // A link cannot replace, so the whole file has a hidden name for an instant.
                Err(error) if replace && error.kind() == io::ErrorKind::AlreadyExists => {
                    let ((), temporary) = Temporary::make(directory, link)?;
                    temporary.rename(&self.destination, true)?;
                }
                linked => linked?,
            },
        }
        // Windows opens no directory, and nobody opens one that they may only write to.
        File::open(directory).map_or(Ok(()), |directory| sync_if_possible(&directory))
    }
}

/// Fails only if the data is in doubt, not if the file system has no such call.
pub fn sync_if_possible(file: &File) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    match file.sync_all() {
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        // On macOS `sync_all` is `F_FULLFSYNC`, which network shares lack.
        #[cfg(target_vendor = "apple")]
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::ENOTTY)) => {
            Ok(rustix::fs::fsync(file)?)
        }
        synced => synced,
    }
}

fn ends_in_file_name(path: &Path) -> bool {
    let whole = path.as_os_str().as_encoded_bytes();
    let name = path.file_name();
    name.is_some_and(|name| whole.ends_with(name.as_encoded_bytes()))
}

fn create_new(path: &Path, _access: Access) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, _access as u32);
    options.write(true).create_new(true).open(path)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use super::{Access, File, Path, PathBuf, io};
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, openat};
    use std::os::fd::AsRawFd;

    /// `None` on any failure: if the fault is the directory's, making a named file reports it.
    pub fn create(directory: &Path, access: Access) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let mode = Mode::from_raw_mode(access as u32);
        let file = File::from(openat(CWD, directory, flags, mode).ok()?);
        // Without /proc, the file could never be given a name.
        proc_path(&file).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let follow = AtFlags::SYMLINK_FOLLOW;
        Ok(linkat(CWD, proc_path(file), CWD, path, follow)?)
    }

    fn proc_path(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{Access, File, Path, io};

    pub fn create(_: &Path, _: Access) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
