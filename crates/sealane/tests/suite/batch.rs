//! Batches against the model, which single calls are held to as well.

use std::ops::DerefMut;

use fastrand::Rng;
use sealane::{Backend, Error, catalogue};
use sealane_checks::{
    Batch, Call, Case, Columns, Direction, Subject, run_as_large_batch, run_batch, share_ciphers,
};

use crate::corpus::{Corpus, FULL_BATCH, Fixture};

/// Runs the batch with the tags at the `forged` positions changed. Those jobs alone must fail.
pub fn check<B: DerefMut<Target = [u8]>>(
    direction: Direction,
    calls: &mut [Call<'_, B>],
    forged: &[usize],
) {
    check_with(run_batch, direction, calls, forged);
}

fn check_with<B: DerefMut<Target = [u8]>>(
    run: impl Fn(Direction, &mut [Call<'_, B>]) -> Vec<Result<usize, Error>>,
    direction: Direction,
    calls: &mut [Call<'_, B>],
    forged: &[usize],
) {
    let has_tag = |&position: &usize| !calls[position].case.tag.is_empty();
    let forged = Vec::from_iter(forged.iter().copied().filter(has_tag));
    for &position in &forged {
        let tag = calls[position].presented_tag();
        tag[position % tag.len()] ^= 0x80;
    }
    for (position, result) in run(direction, calls).into_iter().enumerate() {
        match forged.contains(&position) {
            true => calls[position].assert_rejected(result),
            false => calls[position].assert_correct(result),
        }
    }
}

fn check_both_ways(t: &mut Fixture, cases: &[&Case]) {
    for direction in Direction::BOTH {
        check(
            direction,
            &mut t.jobs(direction, cases.iter().copied()),
            &[],
        );
    }
}

pub fn known_answers(t: &mut Fixture) {
    check_both_ways(t, &Vec::from_iter(&t.corpus.vectors.cases));
}

/// In order, neighbouring lanes end a byte apart. Shuffled, they end anywhere.
pub fn every_length(t: &mut Fixture) {
    let mut cases = Vec::from_iter(t.corpus.sweep.iter().chain(&t.corpus.edges));
    check_both_ways(t, &cases);
    t.rng.shuffle(&mut cases);
    check_both_ways(t, &cases);
}

pub fn ragged(t: &mut Fixture) {
    for count in (0..=FULL_BATCH).chain([63, 64, 65, 129, 257]) {
        let cases = t.ragged(count);
        check_both_ways(t, &cases);
    }
}

pub fn small_groups(t: &mut Fixture) {
    for cases in t.small_groups(200) {
        check_both_ways(t, &cases);
    }
}

pub fn equal_lengths(t: &mut Fixture) {
    for group in &t.corpus.uniform {
        for count in [1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 32, FULL_BATCH] {
            check_both_ways(t, &Vec::from_iter(&group[..count]));
        }
    }
}

fn check_with_shared_ciphers(t: &mut Fixture, cases: &[&Case]) {
    for direction in Direction::BOTH {
        let mut calls = t.jobs(direction, cases.iter().copied());
        share_ciphers(&mut calls, |a, b| {
            a.key == b.key && a.tag.len() == b.tag.len()
        });
        let forged = (direction == Direction::Open).then(|| t.rng.usize(..cases.len()));
        check(direction, &mut calls, forged.as_slice());
    }
}

pub fn one_key(t: &mut Fixture) {
    for group in &t.corpus.one_key {
        for count in [2, 3, 4, 7, 8, 16, 31, 32, 2 * FULL_BATCH] {
            check_with_shared_ciphers(t, &Vec::from_iter(group.iter().cycle().take(count)));
        }
    }
}

/// Lanes that share round keys must notice a stranger, whether it starts with them or joins later.
pub fn one_key_and_a_stranger(t: &mut Fixture) {
    for group in &t.corpus.one_key[..2] {
        for position in [0, 1, 3, 4, 8, 15, 16, 31, 32, FULL_BATCH] {
            let (ad_len, len) = (group[0].ad.len(), group[0].message.len());
            let stranger = t.solved(ad_len, len, |_| ());
            let mut cases = Vec::from_iter(group);
            cases.insert(position, &stranger);
            check_with_shared_ciphers(t, &cases);
        }
    }
}

pub fn past_a_packet(t: &mut Fixture) {
    let all = Vec::from_iter(&t.corpus.past_a_packet);
    for cases in [2, 3, 4, all.len()]
        .iter()
        .flat_map(|&count| all.windows(count))
    {
        check_both_ways(t, cases);
    }
}

/// Messages that lie end to end run in different ways, depending on their mean length and on the size of the batch.
pub fn packed(t: &mut Fixture) {
    let Case { key, tag, .. } = t.solved(0, 0, |_| ());
    for (count, lens, is_large) in [
        (20, 40..100, false),
        (10, 200..700, false),
        (4, 2100..2400, false),
        (39, 0..500, true),
        (4, 2100..2400, true),
    ] {
        let cases = Vec::from_iter((0..count).map(|_| {
            let len = t.rng.usize(lens.clone());
            t.solved(13, len, |case| {
                (case.key, case.tag) = (key.clone(), tag.clone())
            })
        }));
        for direction in Direction::BOTH {
            for &form in t.subject.job_forms() {
                let mut columns = Columns::with_room_for(&cases);
                let mut calls = columns.calls(t.subject, &cases, direction, form);
                share_ciphers(&mut calls, |_, _| true);
                let forged = (direction == Direction::Open).then_some(count / 2);
                let run = if is_large {
                    run_as_large_batch
                } else {
                    run_batch
                };
                check_with(run, direction, &mut calls, forged.as_slice());
            }
        }
    }
}

pub fn huge_among_tiny(t: &mut Fixture) {
    let tiny = Vec::from_iter(&t.corpus.sweep[..20]);
    let [long_message, long_ad] = &t.corpus.huge;
    for (position, huge) in [(0, long_message), (6, long_ad), (20, long_message)] {
        let mut cases = tiny.clone();
        cases.insert(position, huge);
        check_both_ways(t, &cases);
    }
    check_both_ways(t, &[long_message, tiny[1], long_ad, long_message]);
}

pub fn bad_tag_at_each_position(t: &mut Fixture) {
    let ragged = [1, 2, 3, 4, 5, 8, FULL_BATCH].map(|count| t.ragged(count));
    let small = t.small_groups(8);
    // The first two groups are empty messages, without and with AD.
    let uniform = t.corpus.uniform[..4]
        .iter()
        .map(|group| Vec::from_iter(&group[..17]));
    for cases in ragged.into_iter().chain(small).chain(uniform) {
        let all = Vec::from_iter(0..cases.len());
        for forged in all.chunks(1).chain([&all[..]]) {
            check(
                Direction::Open,
                &mut t.jobs(Direction::Open, cases.iter().copied()),
                forged,
            );
        }
    }
    let cases = t.ragged(130);
    check(
        Direction::Open,
        &mut t.jobs(Direction::Open, cases),
        &[31, 32, 63, 64, 65, 128],
    );
}

/// Were an in-place job to run again, it would garble its own output.
pub fn a_job_runs_once(t: &mut Fixture) {
    for direction in Direction::BOTH {
        for count in [1, 20] {
            let cases = t.ragged(count);
            let mut calls = t.jobs(direction, cases);
            let mut batch = Batch::new(direction, &mut calls);
            assert_eq!(batch.results(), vec![Err(Error::NotRun); count]);
            assert_eq!((batch.run(), batch.run()), (Ok(()), Ok(())));
            for (position, result) in batch.results().into_iter().enumerate() {
                calls[position].assert_correct(result);
            }
        }
    }
}

/// Runs of different algorithms and backends in one batch, with some forgeries among them.
pub fn mixed(subjects: &[Subject], runs: usize) {
    let mut rng = Rng::with_seed(4);
    let subjects = Vec::from_iter(subjects.iter().filter(|s| !s.job_forms().is_empty()));
    for longest_run in [1, 3, 20] {
        for direction in Direction::BOTH {
            let mut calls = Vec::new();
            for _ in 0..runs {
                let subject = **rng.choice(&subjects).unwrap();
                for _ in 0..rng.usize(1..=longest_run) {
                    let case = rng.choice(&Corpus::of(subject.algorithm).ragged).unwrap();
                    let form = *rng.choice(subject.job_forms()).unwrap();
                    calls.push(Call::new(subject, case, direction, form));
                }
            }
            let mut forged = Vec::from_iter(0..calls.len());
            forged.retain(|_| direction == Direction::Open && rng.u8(..8) == 0);
            check(direction, &mut calls, &forged);
        }
    }
}

/// The two key sizes of a mode share their code but not their number of rounds.
pub fn mixed_key_sizes(backend: Backend) {
    for mode in ["ecb", "ctr", "cbc", "gcm", "ccm", "ocb3", "cmac", "siv"] {
        let algorithms = [128, 256].map(|bits| catalogue::find(&format!("aes-{bits}-{mode}")));
        mixed(
            &algorithms.map(|found| Subject {
                algorithm: found.unwrap(),
                backend,
            }),
            12,
        );
    }
}
