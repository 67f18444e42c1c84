//! Temporary names that are removed on drop, and also when a signal ends the process.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// Locked while a name is made or renamed, so that a signal sees each step whole or not at all.
static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    watching: false,
    paths: Vec::new(),
});

/// Set by the signal's handler itself, before the thread that cleans up has woken.
static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

struct Registry {
    watching: bool,
    paths: Vec<TempPath>,
}

impl Registry {
    fn lock() -> MutexGuard<'static, Self> {
        REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&mut self, path: &Path) -> Option<TempPath> {
        let index = self.paths.iter().position(|held| **held == *path)?;
        Some(self.paths.swap_remove(index))
    }
}

pub struct Temporary(PathBuf);

impl Temporary {
    /// Calls `create` with unused hidden names in `directory` until one is accepted.
    pub fn make<T>(
        directory: &Path,
        create: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<(T, Self)> {
        let mut registry = Registry::lock();
        if !registry.watching {
            watch_signals()?;
            registry.watching = true;
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(".sealane-").suffix(".partial");
        let (made, path) = builder.make_in(directory, create)?.into_parts();
        let temporary = Self(path.to_path_buf());
        registry.paths.push(path);
        Ok((made, temporary))
    }

    pub fn rename(self, destination: &Path, replace: bool) -> io::Result<()> {
        give_way_to_signal();
        let mut registry = Registry::lock();
        let path = registry.take(&self.0).ok_or(io::ErrorKind::NotFound)?;
        let renamed = if replace {
            path.persist(destination)
        } else {
            path.persist_noclobber(destination)
        };
        renamed.map_err(|failed| failed.error)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        give_way_to_signal();
        let mut registry = Registry::lock();
        drop(registry.take(&self.0));
    }
}

/// Never returns once a signal has come. Ctrl-C also ends the program that feeds our input, and that must pass
/// neither for the end of the data nor for truncation.
fn give_way_to_signal() {
    while SIGNALLED.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

/// The caller ends the process while it holds the guard, so no other name is made or published.
fn remove_all() -> MutexGuard<'static, Registry> {
    let mut registry = Registry::lock();
    registry.paths.clear();
    registry
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ];
    let heeded = fatal.into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(heeded.clone())?;
    for signal in heeded {
        signal_hook::flag::register(signal, Arc::clone(&SIGNALLED))?;
    }
    std::thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            let _registry = remove_all();
            // Dying of the signal, not exiting, is what stops a shell's loop.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

/// A job under `nohup` must go on ignoring what it was told to ignore.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe wrapper reads a signal's disposition")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: `sigaction` is plain data, valid when zeroed. With a null new action the call changes nothing,
    // and writes only to `current`.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(windows)]
fn watch_signals() -> io::Result<()> {
    /// What Windows reports for a process that Ctrl-C ended.
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    let handler = ctrlc::set_handler(|| {
        SIGNALLED.store(true, Ordering::SeqCst);
        let _registry = remove_all();
        std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
    });
    handler.map_err(io::Error::other)
}
