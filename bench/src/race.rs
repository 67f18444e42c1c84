//! Chooses a run's rows, checks them, and races them in `sealane-timing`'s short turns.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::contestant::{Contestant, Mode, Operation};
use crate::field::Field;
use crate::limit::{self, Limit};
use crate::options::Options;
use crate::report::Row;
use crate::trial::Trial;
use crate::workload::Workload;

/// A workload, and its name in the report.
struct Column {
    size: String,
    workload: Workload,
}

enum Runner {
    /// An index into the race's trials.
    Trial(usize),
    Limit(Limit),
}

struct Entrant {
    row: Row,
    column: usize,
    runner: Runner,
}

pub struct Race<'a> {
    columns: Vec<Column>,
    /// Rows share a trial where they can, since 100,000 keys may take over 100 MB.
    trials: Vec<Trial<'a>>,
    entrants: Vec<Entrant>,
    /// For each size, the contestants that do not take it.
    skipped: BTreeSet<(String, String)>,
}

/// Checks everything that the options select.
pub fn prepare<'a>(field: &'a Field, options: &Options) -> Result<Race<'a>> {
    let mut race = Race {
        columns: columns(options),
        trials: Vec::new(),
        entrants: Vec::new(),
        skipped: BTreeSet::new(),
    };
    for contestant in field.contestants.iter().filter(|c| options.wants(c)) {
        let (implementation, algorithm) = (contestant.implementation, contestant.algorithm);
        race.enter(contestant, field.reference_for(contestant), options)
            .with_context(|| format!("{implementation}/{algorithm} ({:?})", contestant.mode))?;
    }
    if let Some(limit) = field.limit {
        race.enter_limit(limit);
    }
    for skipped in Vec::from_iter(&race.skipped).chunk_by(|a, b| a.0 == b.0) {
        let names = Vec::from_iter(skipped.iter().map(|(_, name)| name.as_str())).join(", ");
        let size = &skipped[0].0;
        eprintln!("missing: size {size} has lengths that these do not take: {names}");
    }
    ensure!(!race.entrants.is_empty(), "no row passes all the filters");
    race.entrants.sort_by_key(|entrant| entrant.column);
    Ok(race)
}

fn columns(options: &Options) -> Vec<Column> {
    let (bursts, placement, mut columns) = (options.bursts(), options.placement(), Vec::new());
    for lengths in options.sizes() {
        let mut add = |size, workload| columns.push(Column { size, workload });
        if !options.grid {
            let longest_burst = bursts.iter().copied().max().unwrap_or(1);
            for &flows in &options.flows {
                let workload = Workload::traffic(lengths, flows, longest_burst, placement);
                add(lengths.to_string(), workload);
            }
        } else if bursts.is_empty() {
            let workload = Workload::grid(lengths, None, placement);
            add(lengths.to_string(), workload);
        } else {
            for &burst in bursts {
                let workload = Workload::grid(lengths, Some(burst), placement);
                add(format!("{lengths}x{burst}"), workload);
            }
        }
    }
    columns
}

/// The name and the burst of each of a contestant's rows.
fn modes(mode: Mode, workload: &Workload, options: &Options) -> Vec<(String, usize)> {
    match mode {
        Mode::Single => vec![("single".into(), 1)],
        Mode::Batch if options.grid => vec![("batch".into(), workload.count(1))],
        Mode::Batch => {
            let bursts = options.bursts().iter();
            bursts.map(|&n| (format!("burst-{n}"), n)).collect()
        }
    }
}

impl<'a> Race<'a> {
    fn enter(
        &mut self,
        contestant: &'a Contestant,
        reference: &'a Contestant,
        options: &Options,
    ) -> Result<()> {
        let (implementation, algorithm) = (contestant.implementation, contestant.algorithm);
        let mut operations = contestant.operations().to_vec();
        operations.retain(|&operation| options.wants_operation(operation));
        if operations.is_empty() {
            return Ok(());
        }
        let (ad_len, columns) = (options.ad_len(algorithm), &mut self.columns);
        let most_flows = columns.iter().map(|c| c.workload.flows).fold(1, usize::max);
        let mut trial = Trial::new(contestant, reference, most_flows, ad_len, options.cold)?;

        for (column, Column { size, workload }) in columns.iter_mut().enumerate() {
            let hardest = workload.lengths.hardest();
            let takes_all = hardest.into_iter().all(|len| contestant.takes(len));
            if !takes_all || ad_len > contestant.shape.longest_ad {
                let name = format!("{implementation}/{algorithm}");
                self.skipped.insert((size.clone(), name));
                continue;
            }
            for (mode, burst) in modes(contestant.mode, workload, options) {
                let checked = trial.check(workload, burst);
                checked.with_context(|| format!("size {size}, {mode}"))?;
                // A key that serves one message belongs to no flow.
                let applies = |&&o: &&_| o != Operation::Rekey || workload.flows == 1;
                for &operation in operations.iter().filter(applies) {
                    let row = Row {
                        implementation,
                        algorithm,
                        operation,
                        mode: mode.clone(),
                        burst,
                        ..Row::unmeasured(size, workload.flows)
                    };
                    self.entrants.push(Entrant {
                        row,
                        column,
                        runner: Runner::Trial(self.trials.len()),
                    });
                }
            }
        }
        self.trials.push(trial);
        Ok(())
    }

    fn enter_limit(&mut self, limit: Limit) {
        for (column, Column { size, workload }) in self.columns.iter().enumerate() {
            let row = Row {
                implementation: limit::NAME,
                algorithm: limit::ALGORITHM,
                mode: "batch".into(),
                ..Row::unmeasured(size, workload.flows)
            };
            self.entrants.push(Entrant {
                row,
                column,
                runner: Runner::Limit(limit),
            });
        }
    }

    pub fn row_count(&self) -> usize {
        self.entrants.len()
    }

    /// Gives each row about `time_per_row`, and returns it with the median of its turns.
    pub fn run(mut self, time_per_row: Duration) -> Result<Vec<Row>> {
        let nanos = sealane_timing::race(self.entrants.len(), time_per_row, |index, passes| {
            let entrant = &self.entrants[index];
            let (row, workload) = (&entrant.row, &mut self.columns[entrant.column].workload);
            match entrant.runner {
                Runner::Trial(trial) => self.trials[trial]
                    .time(workload, row.operation, row.burst, passes)
                    .with_context(|| row.name()),
                Runner::Limit(limit) => {
                    let messages = passes * workload.count(row.burst);
                    Ok(limit.time((workload.mean_len() * messages as f64) as usize))
                }
            }
        })?;
        let finish = |(Entrant { row, column, .. }, nanos_per_pass): (Entrant, f64)| {
            let workload = &self.columns[column].workload;
            let nanos = nanos_per_pass / workload.count(row.burst) as f64;
            let gbps = 8.0 * workload.mean_len() / nanos;
            Row { nanos, gbps, ..row }
        };
        Ok(self.entrants.into_iter().zip(nanos).map(finish).collect())
    }
}
