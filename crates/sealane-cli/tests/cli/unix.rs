//! Modes, links, FIFOs and redirections.

use crate::sandbox::{Sandbox, failed, plaintext, succeeded};
use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

pub fn mode(dir: &Sandbox, name: &str) -> u32 {
    dir.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn keys_and_plaintext_are_private_whatever_the_umask_or_the_old_mode() {
    let dir = Sandbox::new();
    let script = "umask 0 && $0 keygen a.key && $0 encrypt --new-key b.key data && \
        chmod 666 data && $0 decrypt -k b.key -f data.sealed && $0 decrypt -k b.key -o new data.sealed";
    succeeded(dir.shell(script).output().unwrap());
    for name in ["a.key", "b.key", "data", "new"] {
        assert_eq!(mode(&dir, name), 0o600, "{name}");
    }
    assert_eq!(mode(&dir, "data.sealed"), 0o666);
}

#[test]
fn a_file_named_dash_is_not_standard_output() {
    for name in ["-.sealed", "-.SEALED"] {
        let dir = Sandbox::sealed();
        fs::rename(dir.path("data.sealed"), dir.path(name)).unwrap();
        assert!(dir.ok(&format!("decrypt -k my.key -- {name}")).is_empty());
        assert!(dir.read("-") == plaintext());
    }
}

#[test]
fn symbolic_links_are_seen_through() {
    let dir = Sandbox::sealed();
    for (target, link) in [
        ("data", "to-data"),
        ("my.key", "to-key"),
        ("new.key", "to-new"),
        (".", "here"),
    ] {
        symlink(target, dir.path(link)).unwrap();
    }
    dir.refuses("encrypt -k my.key -f -o to-data data", 2, "is the input");
    dir.refuses("encrypt -k my.key -f -o data to-data", 2, "is the input");
    dir.refuses("encrypt -k my.key -f -o to-key data", 2, "is the key file");
    dir.refuses(
        "encrypt --new-key new.key -f -o here/new.key data",
        2,
        "is the key file",
    );
    dir.refuses(
        "encrypt --new-key new.key -f -o to-new data",
        1,
        "does not exist",
    );
    dir.refuses("keygen to-new", 1, "never overwritten");
    dir.refuses("decrypt -k my.key -o to-data data.sealed", 1, "exists; -f");

    dir.write("data", "old");
    dir.ok("decrypt -k my.key -f -o to-data data.sealed");
    assert!(dir.path("to-data").is_symlink() && dir.read("data") == plaintext());
}

#[test]
fn a_fifo_is_written_to_and_not_replaced() {
    let dir = Sandbox::sealed();
    succeeded(dir.shell("mkfifo fifo").output().unwrap());
    for force in ["", "-f"] {
        let line = format!("decrypt -k my.key {force} -o fifo data.sealed");
        let child = dir.command(&line).spawn().unwrap();
        assert!(dir.read("fifo") == plaintext());
        succeeded(child.wait_with_output().unwrap());
        assert!(dir.path("fifo").metadata().unwrap().file_type().is_fifo());
    }
}

#[test]
fn a_link_to_redirected_standard_output_is_the_stream() {
    let dir = Sandbox::sealed();
    symlink("/dev/fd/1", dir.path("stdout")).unwrap();
    let script = "printf head >log && $0 decrypt -k my.key -o stdout data.sealed >>log";
    succeeded(dir.shell(script).output().unwrap());
    assert!(fs::read(dir.path("log")).unwrap() == [b"head", &plaintext()[..]].concat());
}

#[test]
fn a_secret_may_come_through_a_pipe_but_not_the_inputs_own() {
    let dir = Sandbox::sealed();
    let key = dir.read("my.key");
    succeeded(dir.pipe("verify -k /dev/stdin data.sealed", &key));
    failed(
        &dir.pipe("encrypt -k /dev/stdin -o out", &key),
        2,
        "the same stream",
    );
}

#[test]
fn a_reader_that_leaves_early_gives_status_1_and_no_noise() {
    let dir = Sandbox::sealed();
    for line in ["decrypt -k my.key -o - data.sealed", "list"] {
        let (reader, writer) = std::os::unix::net::UnixStream::pair().unwrap();
        // Unlike closing, this holds even while another test's child has a copy of the descriptor.
        writer.shutdown(std::net::Shutdown::Write).unwrap();
        let mut command = dir.command(line);
        let output = command
            .stdout(std::os::fd::OwnedFd::from(writer))
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &output.stderr[..]),
            (Some(1), &b""[..])
        );
        drop(reader);
    }
}

/// Other systems refuse such names.
#[cfg(target_os = "linux")]
#[test]
fn names_need_not_be_utf8() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let dir = Sandbox::new();
    let (name, sealed) = (
        OsStr::from_bytes(b"caf\xe9\n"),
        OsStr::from_bytes(b"caf\xe9\n.sealed"),
    );
    dir.write(name, "menu");
    succeeded(dir.command("encrypt -k my.key").arg(name).output().unwrap());
    let mut decrypt = dir.command("decrypt -k my.key");
    dir.refuses_command(decrypt.arg(sealed), 1, r#""caf\xE9\n" exists"#);
    fs::remove_file(dir.path(name)).unwrap();
    succeeded(decrypt.output().unwrap());
    assert_eq!(dir.read(name), b"menu");
}
