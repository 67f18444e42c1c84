//! Who takes part in a run, and their rows.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sealane::Backend;

use crate::contestant::{Contestant, Mode, Operation};
use crate::limit::{self, Limit};
use crate::options::{Options, matches};
use crate::race::{self, Heat, Runner};
use crate::report::Row;
use crate::trial::Trial;
use crate::workload::{Size, Workload};
use crate::{peers, subject};

pub struct Field {
    /// Includes all of sealane's, which check the peers even when they are not timed.
    contestants: Vec<Contestant>,
    limit: Option<Limit>,
}

impl Field {
    /// Refuses a crippled peer or an unknown name, and reports whoever is missing.
    pub fn gather(options: &Options, backend: Backend) -> Result<Self> {
        let peer_names = peers::ALL.iter().map(|peer| peer.name);
        let implementations = [subject::NAME, limit::NAME].into_iter().chain(peer_names);
        require_known(
            "implementation",
            &options.implementation,
            implementations.collect(),
        )?;

        let mut contestants = subject::contestants(backend)?;
        for peer in peers::ALL
            .iter()
            .filter(|peer| options.wants_implementation(peer.name))
        {
            let refusal = || format!("refusing to time a crippled {}", peer.name);
            match peer.enter {
                Some(enter) => contestants.extend(enter().with_context(refusal)?),
                None => eprintln!("missing: {} is not part of this build", peer.name),
            }
        }
        let algorithms = contestants
            .iter()
            .map(|c| c.algorithm)
            .chain([limit::ALGORITHM]);
        require_known("algorithm", &options.algorithm, algorithms.collect())?;

        let wants_limit = options.wants(limit::NAME, limit::ALGORITHM, Mode::Batch)
            && options.operation.contains(&Operation::Seal);
        let limit = Limit::detect().filter(|_| wants_limit);
        if wants_limit && limit.is_none() {
            eprintln!("missing: limit needs a CPU with AES instructions");
        }
        Ok(Self { contestants, limit })
    }

    /// Checks, then times, everything that the options select.
    pub fn measure(&self, options: &Options) -> Result<Vec<Row>> {
        let sizes = options.sizes()?.into_iter();
        let heats: Result<Vec<_>> = sizes.map(|size| self.heat(options, size)).collect();
        let rows = race::run(heats?, Duration::from_millis(options.time))?;
        ensure!(!rows.is_empty(), "no row passes all the filters");
        Ok(rows)
    }

    fn heat(&self, options: &Options, size: Size) -> Result<Heat<'_>> {
        let mut workload = Workload::new(size, options.output_offset);
        workload.ad_len = options.ad;
        let row = |implementation: &str, algorithm: &str, operation, mode| Row {
            implementation: implementation.into(),
            algorithm: algorithm.into(),
            operation,
            mode,
            size: size.to_string(),
            gbps: 0.0,
        };

        let (mut runners, mut skipped) = (Vec::new(), BTreeSet::new());
        let wanted = |c: &&Contestant| options.wants(c.implementation, c.algorithm, c.mode);
        for c in self.contestants.iter().filter(wanted) {
            let (implementation, algorithm, mode) = (c.implementation, c.algorithm, c.mode);
            let operations = c.cipher.operations().iter().copied();
            let operations = Vec::from_iter(operations.filter(|o| options.operation.contains(o)));
            if operations.is_empty() {
                continue;
            }
            if !workload
                .plaintexts
                .iter()
                .all(|text| c.cipher.takes(text.len()))
            {
                skipped.insert(format!("{implementation}/{algorithm}"));
                continue;
            }
            let trial = Trial::checked(c, self.reference(algorithm), &mut workload)
                .with_context(|| format!("{implementation}/{algorithm} ({mode:?}), size {size}"))?;
            let trial = Rc::new(trial);
            for operation in operations {
                let trial = Rc::clone(&trial);
                let timer = move |load: &mut _, passes| trial.time(operation, load, passes);
                runners.push(Runner::new(
                    row(implementation, algorithm, operation, mode),
                    timer,
                ));
            }
        }
        if let Some(limit) = self.limit {
            let row = row(limit::NAME, limit::ALGORITHM, Operation::Seal, Mode::Batch);
            runners.push(Runner::new(row, move |load, passes| {
                Ok(limit.time(load.bytes() * passes))
            }));
        }
        if !skipped.is_empty() {
            let names = Vec::from_iter(skipped).join(", ");
            eprintln!("missing: size {size} has lengths that these do not take: {names}");
        }
        Ok(Heat { workload, runners })
    }

    fn reference(&self, algorithm: &str) -> Option<&Contestant> {
        let wanted = (subject::NAME, algorithm, Mode::Single);
        self.contestants
            .iter()
            .find(|c| (c.implementation, c.algorithm, c.mode) == wanted)
    }
}

fn require_known(what: &str, patterns: &[String], mut names: Vec<&str>) -> Result<()> {
    names.sort_unstable();
    names.dedup();
    for pattern in patterns {
        let known = names.iter().any(|name| matches(pattern, name));
        ensure!(
            known,
            "no {what} matches {pattern:?}; this run has {}",
            names.join(", ")
        );
    }
    Ok(())
}
