//! Interleaves all rows in short turns, so that a change in the machine's speed reaches them alike.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::report::Row;
use crate::workload::Workload;

const TURN: Duration = Duration::from_millis(1);

/// Times a number of passes over the workload.
type Timer<'a> = Box<dyn Fn(&mut Workload, usize) -> Result<Duration> + 'a>;

pub struct Runner<'a> {
    row: Row,
    timer: Timer<'a>,
    passes: usize,
    spent: Duration,
    gbps: Vec<f64>,
}

impl<'a> Runner<'a> {
    pub fn new(row: Row, timer: impl Fn(&mut Workload, usize) -> Result<Duration> + 'a) -> Self {
        let timer = Box::new(timer);
        Self {
            row,
            timer,
            passes: 1,
            spent: Duration::ZERO,
            gbps: Vec::new(),
        }
    }

    /// Returns the turn's Gbit/s, and sizes the next turn by it.
    fn take_turn(&mut self, workload: &mut Workload) -> Result<f64> {
        let elapsed = (self.timer)(workload, self.passes).with_context(|| self.row.name())?;
        let nanos_per_pass = elapsed.as_nanos().max(1) as f64 / self.passes as f64;
        let fitting = (TURN.as_nanos() as f64 / nanos_per_pass) as usize;
        self.passes = fitting.clamp(1, self.passes * 100);
        Ok((8 * workload.bytes()) as f64 / nanos_per_pass)
    }
}

/// The runners of one size, and the buffers that they share.
pub struct Heat<'a> {
    pub workload: Workload,
    pub runners: Vec<Runner<'a>>,
}

/// Gives each runner about `time_per_row`, and returns its row with the median of its turns.
pub fn run(mut heats: Vec<Heat>, time_per_row: Duration) -> Result<Vec<Row>> {
    // These turns only find the number of passes.
    for Heat { workload, runners } in &mut heats {
        for runner in runners {
            runner.take_turn(workload)?;
            runner.take_turn(workload)?;
        }
    }
    let mut allowance = Duration::ZERO;
    while allowance < time_per_row {
        allowance += TURN;
        for Heat { workload, runners } in &mut heats {
            // A runner whose one pass outlasts a turn sits out until the others have caught up.
            for runner in runners.iter_mut().filter(|runner| runner.spent < allowance) {
                let start = Instant::now();
                let gbps = runner.take_turn(workload)?;
                runner.gbps.push(gbps);
                runner.spent += start.elapsed();
            }
        }
    }
    let finish = |runner: Runner| Row {
        gbps: median(runner.gbps),
        ..runner.row
    };
    Ok(heats
        .into_iter()
        .flat_map(|heat| heat.runners)
        .map(finish)
        .collect())
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
