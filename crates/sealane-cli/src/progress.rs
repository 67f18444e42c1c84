//! A progress bar on standard error, for work that turns out to be long.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::{self, IsTerminal, Read, Write};
use std::time::Duration;

/// Work that ends sooner than this draws nothing.
const DELAY: Duration = Duration::from_millis(500);

/// Clears its line when dropped.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    /// `total` is the plaintext's length, if known. A terminal that carries data gets no bar in between.
    pub fn start(verb: &'static str, total: Option<u64>, data_on_terminal: bool) -> Self {
        if data_on_terminal || !io::stderr().is_terminal() {
            return Self(None);
        }
        let template = match total {
            Some(_) => "{msg} [{wide_bar}] {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
            None => "{msg} {bytes}, {bytes_per_sec}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(style.progress_chars("=> "))
            .with_message(verb)
            .with_finish(ProgressFinish::AndClear);
        Self(Some(bar))
    }

    /// Counts the bytes that pass through `stream`.
    pub fn watch<T>(&self, stream: T) -> Watched<'_, T> {
        Watched {
            stream,
            progress: self,
        }
    }

    /// Says why a full bar is still waiting.
    pub fn syncing(&self) {
        if let Some(bar) = &self.0 {
            bar.set_message("syncing");
        }
    }

    fn advance(&self, len: usize) {
        if let Some(bar) = &self.0 {
            if bar.is_hidden() && bar.elapsed() > DELAY {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(len as u64);
        }
    }
}

pub struct Watched<'a, T> {
    stream: T,
    progress: &'a Progress,
}

impl<T: Read> Read for Watched<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer);
        read.inspect(|&len| self.progress.advance(len))
    }
}

impl<T: Write> Write for Watched<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.stream.write(bytes);
        written.inspect(|&len| self.progress.advance(len))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
