//! The command, run as a user runs it. Nothing here needs root.

mod catalogue;
mod errors;
#[cfg(target_os = "linux")]
mod faults;
mod hash;
mod manual;
mod round_trip;
mod sandbox;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(unix)]
mod unix;
