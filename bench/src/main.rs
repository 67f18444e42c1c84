//! Times sealane against other libraries. README.md gives the method.

mod contestant;
mod evict;
mod field;
mod interface;
mod keyless;
mod lengths;
mod limit;
mod options;
mod peers;
mod race;
mod report;
mod subject;
mod through_c;
mod trial;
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
    ensure!(
        !options.cold || evict::IS_POSSIBLE,
        "--cold needs an x86-64 or a 64-bit Arm CPU"
    );
    ensure!(
        options.check || !cfg!(debug_assertions),
        "refusing to time a debug build"
    );
    let backend = Backend::from_env()?;
    eprintln!("sealane's backend: {backend}");
    let field = Field::gather(options, backend)?;
    let race = race::prepare(&field, options)?;
    if options.check {
        return print(&format!("{} rows are checked\n", race.row_count()));
    }

    let rows = race.run(options.time())?;
    print(&if options.json {
        report::json(&rows)
    } else if options.gain {
        let gain = |row: &_| report::gain_over_single(&rows, row);
        ensure!(
            rows.iter().any(|row| gain(row).is_some()),
            "--gain needs both batches and single calls"
        );
        report::table("speed over single calls", &rows, gain)?
    } else if options.nanos {
        report::table("ns per message", &rows, |row| Some(row.nanos))?
    } else {
        report::table("Gbit/s", &rows, |row| Some(row.gbps))?
    })
}

fn print(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}
