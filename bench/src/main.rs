//! Times sealane against other libraries. README.md gives the method.

mod contestant;
mod field;
mod keyless;
mod limit;
mod options;
mod peers;
mod race;
mod report;
mod subject;
mod trial;
mod versus;
mod workload;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use sealane::Backend;

use crate::field::Field;
use crate::options::Options;

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    ensure!(!cfg!(debug_assertions), "refusing to time a debug build");
    let backend = Backend::from_env()?;
    eprintln!("sealane's backend: {backend}");
    let field = Field::gather(options, backend)?;
    if let Some(other) = &options.versus {
        return versus::compare(other);
    }

    let rows = field.measure(options)?;
    print(&if options.json {
        report::json(&rows)?
    } else if options.gain {
        let gain = |row: &_| report::gain_over_single(&rows, row);
        ensure!(
            rows.iter().any(|row| gain(row).is_some()),
            "--gain needs a batch mode and single"
        );
        report::table("speed over single calls", &rows, gain)?
    } else {
        report::table("Gbit/s", &rows, |row| Some(row.gbps))?
    })
}

fn print(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}
