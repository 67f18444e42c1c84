//! The prompt and the progress bar, on a pseudo-terminal of the test's own.

use crate::sandbox::{SEALANE, Sandbox, failed, plaintext};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, tcgetattr};
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

struct Terminal {
    keyboard: File,
    child: Child,
    screen: String,
}

impl Terminal {
    /// Runs `line` as a shell would at a terminal. `{tty}` in it stands for that terminal's device.
    fn run(dir: &Sandbox, line: &str) -> Self {
        Self::attach(|device| {
            let mut command = dir.program("env");
            command.args(["--default-signal", "setsid", "--ctty", SEALANE]);
            command.args(line.replace("{tty}", device).split_whitespace());
            (command, None)
        })
    }

    fn attach(make: impl FnOnce(&str) -> (Command, Option<Stdio>)) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keyboard = File::from(openpt(flags).unwrap());
        unlockpt(&keyboard).unwrap();
        let side = || Stdio::from(ioctl_tiocgptpeer(&keyboard, flags).unwrap());
        let (mut command, stdin) = make(ptsname(&keyboard, []).unwrap().to_str().unwrap());
        command
            .stdin(stdin.unwrap_or_else(side))
            .stdout(side())
            .stderr(side());
        let child = command.env("TERM", "xterm").spawn().unwrap();
        let screen = String::new();
        Self {
            keyboard,
            child,
            screen,
        }
    }

    /// Takes in what the command prints next. Returns false once it has closed the terminal.
    fn watch(&mut self) -> bool {
        let mut buffer = [0; 4096];
        let len = self.keyboard.read(&mut buffer).unwrap_or(0);
        self.screen += &String::from_utf8_lossy(&buffer[..len]);
        len > 0
    }

    fn wait_for(&mut self, text: &str) {
        while !self.screen.contains(text) {
            assert!(self.watch(), "{text:?} is not in {:?}", self.screen);
        }
    }

    fn echoes(&self) -> bool {
        tcgetattr(&self.keyboard)
            .unwrap()
            .local_modes
            .contains(LocalModes::ECHO)
    }

    fn answer(mut self, prompt: &str, keys: &str) -> Self {
        self.wait_for(prompt);
        while self.echoes() {
            assert!(self.child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(2));
        }
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn end(mut self) -> (ExitStatus, String) {
        while self.watch() {}
        assert!(self.echoes(), "the terminal was left without echo");
        (self.child.wait().unwrap(), self.screen)
    }

    #[track_caller]
    fn ends_with(self, code: i32, message: &str) -> String {
        let (status, screen) = self.end();
        assert!(
            status.code() == Some(code) && screen.contains(message),
            "{status}: {screen:?}"
        );
        screen
    }
}

#[test]
fn a_new_passphrase_is_asked_twice_unseen_and_an_old_one_once() {
    let dir = Sandbox::new();
    let screen = Terminal::run(&dir, "encrypt -p data")
        .answer("New passphrase: ", "grüße\r")
        .answer("Repeat it: ", "grüße\r")
        .ends_with(0, "");
    assert!(!screen.contains("grüße"));
    Terminal::run(&dir, "decrypt -p -o out data.sealed")
        .answer("Passphrase: ", "grüße\r")
        .ends_with(0, "");
    assert!(dir.read("out") == plaintext());
}

#[test]
fn an_empty_mistyped_or_abandoned_passphrase_writes_nothing() {
    let dir = Sandbox::new();
    let before = dir.snapshot();
    let typed = |keys| Terminal::run(&dir, "encrypt -p data").answer("New passphrase: ", keys);
    typed("\r").ends_with(1, "is empty");
    typed("\x04").ends_with(1, "no passphrase");
    typed("anchor\r")
        .answer("Repeat it: ", "anchro\r")
        .ends_with(1, "differ");
    assert_eq!(typed("anc\x03").end().0.signal(), Some(libc::SIGINT));
    assert!(dir.snapshot() == before);
}

#[test]
fn with_no_terminal_the_prompt_points_to_a_file() {
    let dir = Sandbox::new();
    let output = dir.shell("exec setsid --wait $0 encrypt -p data").output();
    failed(&output.unwrap(), 1, "--passphrase-file");
}

#[test]
fn a_terminal_takes_plaintext_but_no_ciphertext() {
    let dir = Sandbox::new();
    dir.write("note", "high tide");
    dir.ok("encrypt -k my.key note");
    let before = dir.snapshot();
    for output in ["-", "{tty}"] {
        let encrypt = format!("encrypt --new-key new.key -f -o {output} note");
        Terminal::run(&dir, &encrypt).ends_with(2, "is a terminal");
        let decrypt = format!("decrypt -k my.key -o {output} note.sealed");
        assert_eq!(Terminal::run(&dir, &decrypt).ends_with(0, ""), "high tide");
    }
    let raw = format!("raw seal -a hiae --key {0}{0} --nonce {0}", "00".repeat(16));
    Terminal::run(&dir, &raw).ends_with(2, "is a terminal");
    Terminal::run(&dir, "decrypt -k my.key").ends_with(2, "name an encrypted file");
    assert!(dir.snapshot() == before);
}

#[test]
fn long_work_draws_progress() {
    let dir = Sandbox::new();
    let command = dir.command("encrypt -k my.key -o out");
    let mut terminal = Terminal::attach(|_| (command, Some(Stdio::piped())));
    let mut stdin = terminal.child.stdin.take().unwrap();
    let (stop, stopped) = std::sync::mpsc::channel::<()>();
    let trickle = std::thread::spawn(move || {
        // Gives up in the end, so that a missing bar fails the test and does not hang it.
        for _ in 0..1000 {
            stdin.write_all(&[0; 1000]).unwrap();
            if stopped.recv_timeout(Duration::from_millis(60)).is_ok() {
                break;
            }
        }
    });
    terminal.wait_for("encrypting ");
    stop.send(()).unwrap();
    trickle.join().unwrap();
    terminal.ends_with(0, "B/s");
}
