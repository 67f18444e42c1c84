//! The `sealane` command.

mod args;
mod command;
mod failure;
mod files;
mod progress;
mod secrets;

use args::{Cli, Command};
use clap::Parser;
use failure::{Failure, Result};
use sealane::Backend;
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match Cli::try_parse() {
        Ok(cli) => run(cli.command),
        Err(error) if error.use_stderr() => Err(Failure::from(error)),
        Err(help) => help.print().map_err(Failure::on_stdout),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run(command: Command) -> Result<()> {
    forbid_core_dumps();
    match command {
        Command::Keygen { key_file } => command::keygen(&key_file),
        Command::Encrypt(args) => command::encrypt(&args, backend()?),
        Command::Decrypt(args) => command::decrypt(&args, backend()?),
        Command::Verify(args) => command::verify(&args, backend()?),
        Command::Info { file } => command::info(&file),
        Command::List { json } => command::list(json),
        Command::Backends => command::backends(),
        Command::Speed(args) => command::speed(&args, backend()?),
        Command::Hash(args) => command::hash(&args, backend()?),
        Command::Raw(operation) => command::raw(&operation, backend()?),
        Command::Completions { shell } => command::completions(shell),
        Command::Man => command::man(),
    }
}

fn backend() -> Result<Backend> {
    Backend::from_env().map_err(|error| Failure::usage(format!("SEALANE_BACKEND: {error}")))
}

/// A core file would hold the key and plaintext.
fn forbid_core_dumps() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        // No dump fits in one byte. Linux heeds that limit, unlike 0, when it pipes dumps to a program.
        let (current, maximum) = (Some(1), Some(1));
        let _ = setrlimit(Resource::Core, Rlimit { current, maximum });
    }
}
