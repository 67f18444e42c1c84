//! Reading and writing the user's files without ever losing one.

mod cleanup;
mod identity;
mod input;
mod output;
mod staged;

pub use identity::Protected;
pub use input::Input;
pub use output::{Content, Output};
pub use staged::{Access, Staged};

use sealane_file::MAX_KEY_FILE_LEN;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use zeroize::Zeroizing;

/// A name for a message: in quotes, with control characters and bytes that are not UTF-8 escaped.
pub fn quote(path: &Path) -> String {
    format!("{path:?}")
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads just enough for the parsers to see that a file is too large, into a buffer that never moves.
pub fn read_key_file(file: File) -> io::Result<Zeroizing<Vec<u8>>> {
    let limit = MAX_KEY_FILE_LEN + 1;
    let mut bytes = Zeroizing::new(Vec::with_capacity(limit));
    file.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn directory_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|name| !name.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

/// Standard input or output as a file, past the standard library's line buffering.
#[cfg(unix)]
fn unbuffered(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

#[cfg(windows)]
fn unbuffered(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// Linux's 64 KiB pipes make both ends spend their time waking each other. Anything else is left as it is.
fn widen_pipe(_file: &File) {
    #[cfg(target_os = "linux")]
    {
        use rustix::pipe::{fcntl_getpipe_size, fcntl_setpipe_size};
        const SIZE: usize = 1 << 20;
        if fcntl_getpipe_size(_file).is_ok_and(|size| size < SIZE) {
            let _ = fcntl_setpipe_size(_file, SIZE);
        }
    }
}
