//! Passphrases that are typed.

use crate::sandbox::{Sandbox, failed, plaintext, wait_until};
use crate::terminal::Terminal;
use rustix::process::{Pid, Signal, kill_process};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;

/// Holds `data.sealed`, under the passphrase in `words.txt`.
fn sealed_with(passphrase: &str) -> Sandbox {
    let dir = Sandbox::new();
    dir.write("words.txt", passphrase);
    dir.ok("encrypt --passphrase-file words.txt data");
    dir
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
    let typed =
        |keys: &str| Terminal::run(&dir, "encrypt -p data").answer("New passphrase: ", keys);
    typed("\r").ends_with(1, "is empty");
    typed(&format!("{}\r", "a".repeat(4100))).ends_with(1, "too long");
    Terminal::run(&dir, "encrypt -p data")
        .answer("New passphrase: ", b"caf\xe9\r")
        .ends_with(1, "not UTF-8");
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
fn a_typed_passphrase_means_what_it_does_in_a_file() {
    let dir = sealed_with(" high\ttide \x1b[A\n");
    Terminal::run(&dir, "verify data.sealed")
        .answer("Passphrase: ", "low\x15 high\ttidx\x7fe \x1b[A\r")
        .ends_with(0, "authentic");
}

#[test]
fn one_prompt_with_a_second_try_serves_all_files() {
    let dir = sealed_with("anchor");
    dir.script("cp data.sealed copy.sealed");
    let tries = |second| {
        Terminal::run(&dir, "verify data.sealed copy.sealed")
            .answer("Passphrase: ", "anchro\r")
            .answer("Passphrase: ", second)
    };
    let screen = tries("anchor\r").ends_with(0, "\"copy.sealed\": authentic");
    assert_eq!(screen.matches("Passphrase: ").count(), 2);
    tries("rope\r").ends_with(3, "\"copy.sealed\": wrong passphrase");
}

#[test]
fn ctrl_c_reaches_the_pipeline_and_the_script() {
    let dir = sealed_with("anchor");
    let before = dir.snapshot();
    // A command that the shell has not started yet would miss the signal. The zeros are more than the pipes
    // hold, so the prompt comes only once the last command is reading.
    let script = "(head -c 8000000 /dev/zero; $0 decrypt -o - data.sealed) | (cat; echo) | \
        $0 encrypt -k my.key -f -o data.sealed; touch went-on";
    let (status, _) = Terminal::script(&dir, script)
        .answer("Passphrase: ", "anc\x03")
        .end();
    assert_eq!(status.signal(), Some(libc::SIGINT));
    assert!(dir.snapshot() == before);
}

#[test]
fn the_terminal_is_restored_when_the_script_dies_first() {
    let dir = sealed_with("anchor");
    // The script's end takes the terminal from the session, and sends the command SIGHUP.
    let terminal =
        Terminal::script(&dir, "$0 verify data.sealed; true").answer("Passphrase: ", "anc");
    kill_process(Pid::from_child(&terminal.child), Signal::KILL).unwrap();
    assert_eq!(terminal.end().0.signal(), Some(libc::SIGKILL));
}

#[test]
fn any_signal_restores_the_terminal() {
    let dir = Sandbox::new();
    for signal in [
        Signal::TERM,
        Signal::HUP,
        Signal::QUIT,
        Signal::ALARM,
        Signal::USR2,
        Signal::ABORT,
    ] {
        let terminal = Terminal::run(&dir, "encrypt -p data").answer("New passphrase: ", "anc");
        kill_process(Pid::from_child(&terminal.child), signal).unwrap();
        assert_eq!(terminal.end().0.signal(), Some(signal.as_raw()));
    }
}

#[test]
fn a_job_that_is_stopped_and_resumed_hides_its_input_again() {
    let dir = sealed_with("anchor");
    let script = "set -m; $0 verify data.sealed; echo waiting; read; fg >/dev/null";
    let mut terminal = Terminal::script(&dir, script).answer("Passphrase: ", "\x1a");
    terminal.wait_for("waiting");
    assert!(terminal.echoes());
    terminal.keyboard.write_all(b"\r").unwrap();
    wait_until(|| !terminal.echoes());
    terminal.keyboard.write_all(b"anchor\r").unwrap();
    assert!(!terminal.ends_with(0, "authentic").contains("anchor"));
}

#[test]
fn the_prompts_of_a_pipeline_come_one_at_a_time() {
    let dir = sealed_with("anchor");
    let old = ("Passphrase: ", "anchor\r");
    let [new, again] = [("New passphrase: ", "rope\r"), ("Repeat it: ", "rope\r")];
    // The command that is held back starts once the other is at its prompt.
    let later = "until [ -e go ]; do sleep 0.01; done; rm go;";
    for (first, second, answers) in [
        ("", later, [old, new, again]),
        (later, "", [new, again, old]),
    ] {
        let script = format!(
            "set -o pipefail; ({first} $0 decrypt -o - data.sealed) | ({second} $0 encrypt -p -f -o out)"
        );
        let mut terminal = Terminal::script(&dir, &script);
        terminal.wait_for(answers[0].0);
        dir.write("go", "");
        wait_until(|| !dir.path("go").exists());
        std::thread::sleep(std::time::Duration::from_millis(200));
        let answered = answers
            .iter()
            .fold(terminal, |it, (prompt, keys)| it.answer(prompt, keys));
        let screen = answered.ends_with(0, "");
        let expected = String::from_iter(answers.map(|(prompt, _)| format!("{prompt}|\r\n")));
        assert!(screen.starts_with(&expected), "{screen:?}");
    }
    dir.write("words.txt", "rope");
    assert!(dir.ok("decrypt --passphrase-file words.txt -o - out") == plaintext());
}

#[test]
fn an_interrupted_change_of_passphrase_is_repeated_with_the_same_answers() {
    let dir = sealed_with("anchor");
    dir.write("new.txt", "rope");
    dir.script("cp data.sealed done.sealed");
    dir.ok("rekey --passphrase-file words.txt --to-passphrase-file new.txt done.sealed");
    Terminal::run(&dir, "rekey -p --to-passphrase done.sealed data.sealed")
        .answer("Passphrase: ", "anchor\r")
        .answer("New passphrase: ", "rope\r")
        .answer("Repeat it: ", "rope\r")
        .ends_with(0, "");
    dir.ok("verify --passphrase-file new.txt done.sealed data.sealed");
}

#[test]
fn a_locked_ssh_key_is_asked_about_once_and_only_if_it_is_needed() {
    let dir = Sandbox::with_identities();
    dir.ok("encrypt -i locked-ssh.identity data my.key");
    let screen = Terminal::run(
        &dir,
        "verify -i locked-ssh.identity data.sealed my.key.sealed",
    )
    .answer("\"locked-ssh.identity\": ", "low tide\r")
    .answer("\"locked-ssh.identity\": ", "high tide\r")
    .ends_with(0, "\"my.key.sealed\": authentic");
    assert_eq!(screen.matches("Passphrase for").count(), 2);

    dir.ok("encrypt -R ssh-ed25519.recipient -f data");
    Terminal::run(&dir, "verify -i locked-ssh.identity data.sealed").ends_with(3, "wrong identity");
}
