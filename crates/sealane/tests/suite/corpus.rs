//! The cases that the model solves once for an algorithm, and every backend then shares.

use std::ops::Deref;
use std::sync::{LazyLock, OnceLock};

use fastrand::Rng;
use sealane::{Algorithm, catalogue};
use sealane_checks::{Call, Case, Direction, Subject, random_bytes, takes_ad};

use crate::model::Model;
use crate::vectors::Vectors;

/// One more than the most messages that any backend keeps in flight.
pub const FULL_BATCH: usize = 33;

pub struct Corpus {
    pub model: &'static Model,
    pub vectors: Vectors,
    /// Every length of message, then of AD, from 0 to past two unrolled loops.
    pub sweep: Vec<Case>,
    /// Lengths either side of each boundary, for message and AD at once, at every tag size.
    pub edges: Vec<Case>,
    /// A mix like real traffic: mostly short, some empty, some long.
    pub ragged: Vec<Case>,
    /// Groups of [`FULL_BATCH`] cases with the same lengths.
    pub uniform: Vec<Vec<Case>>,
    /// Groups of [`FULL_BATCH`] cases, all under one key and tag size: a ragged group, then some with
    /// equal lengths and nonces of the usual size.
    pub one_key: Vec<Vec<Case>>,
    /// Messages around the length from which the main loops prefetch, the longest first.
    pub past_a_packet: Vec<Case>,
    /// A long message, and long AD.
    pub huge: [Case; 2],
}

impl Corpus {
    pub fn of(algorithm: &'static Algorithm) -> &'static Corpus {
        static CACHE: LazyLock<Vec<OnceLock<Corpus>>> =
            LazyLock::new(|| catalogue::all().iter().map(|_| OnceLock::new()).collect());
        let index = catalogue::all()
            .iter()
            .position(|&other| other == algorithm);
        CACHE[index.unwrap()].get_or_init(|| Corpus::new(algorithm))
    }

    fn new(algorithm: &'static Algorithm) -> Corpus {
        let model = Model::of(algorithm.name());
        let (rate, stride) = (model.rate, model.stride);
        let (mut bytes, mut rng) = (Rng::with_seed(1), Rng::with_seed(2));
        let mut unsealed = |ad_len, len| Case::unsealed(algorithm, &mut bytes, ad_len, len);
        let solve = |cases: Vec<Case>| cases.into_iter().map(|case| model.solve(case)).collect();

        let lengths = 0..=2 * stride + rate + 1;
        let mut sweep = Vec::new();
        sweep.extend(
            lengths
                .clone()
                .map(|len| unsealed(rng.usize(..=2 * rate), len)),
        );
        if takes_ad(algorithm) {
            sweep.extend(lengths.map(|len| unsealed(len, rng.usize(..=2 * rate))));
        }

        let around = |n: usize| [n - 1, n, n + 1];
        let boundaries = [1, rate, 2 * rate, stride, stride + rate, 3 * stride].map(around);
        let mut edges = Vec::new();
        for &len in boundaries.as_flattened() {
            for ad_len in [0, rate, len] {
                let case = unsealed(ad_len, len);
                let tag_sizes = algorithm
                    .tag_sizes()
                    .iter()
                    .filter(|&&n| n != case.tag.len());
                edges.extend(tag_sizes.map(|&n| Case {
                    tag: vec![0; n],
                    ..case.clone()
                }));
                edges.push(case);
            }
        }

        let mut ragged_len = || match rng.u8(..8) {
            0 => 0,
            1 => rate * rng.usize(1..=2 * stride / rate),
            2..=4 => rng.usize(..=4 * rate),
            5..=6 => rng.usize(..=stride + rate),
            _ => rng.usize(..=6 * stride),
        };
        let mut ragged = |count| -> Vec<Case> {
            (0..count)
                .map(|_| unsealed(ragged_len() / 2, ragged_len()))
                .collect()
        };
        let (ragged, mut one_key) = (ragged(300), vec![ragged(FULL_BATCH)]);
        let mut nonces = Rng::with_seed(6);
        for (ad_len, len) in [(13, 4 * rate), (0, stride + rate + 5)] {
            let case = |_| Case {
                nonce: random_bytes(&mut nonces, algorithm.nonce_size()),
                ..unsealed(ad_len, len)
            };
            one_key.push((0..FULL_BATCH).map(case).collect());
        }
        let Case { key, tag, .. } = one_key[0][0].clone();
        for case in one_key.iter_mut().flatten() {
            (case.key, case.tag) = (key.clone(), tag.clone());
        }

        let shapes = [
            (0, 0),
            (13, 0),
            (0, 1),
            (0, 4 * rate),
            (rate, 2 * rate + 5),
            (0, stride),
            (13, 1500),
            (stride + 1, 2 * stride - 1),
        ];
        let group = |(ad_len, len)| solve((0..FULL_BATCH).map(|_| unsealed(ad_len, len)).collect());
        Corpus {
            model,
            vectors: Vectors::load(model.name),
            uniform: shapes.into_iter().map(group).collect(),
            huge: [(3, 70_001), (70_001, 3)]
                .map(|(ad_len, len)| model.solve(unsealed(ad_len, len))),
            past_a_packet: solve(
                [3900, 3001, 2600, 2561, 2305, 2304, 2177, 2113, 2112, 2049]
                    .map(|len| unsealed(13, len))
                    .into(),
            ),
            sweep: solve(sweep),
            edges: solve(edges),
            ragged: solve(ragged),
            one_key: one_key.into_iter().map(solve).collect(),
        }
    }
}

/// What a test gets: an algorithm on a backend, its corpus, and seeded randomness.
pub struct Fixture {
    pub subject: Subject,
    pub corpus: &'static Corpus,
    pub rng: Rng,
}

impl Fixture {
    pub fn new(subject: Subject) -> Fixture {
        Fixture {
            subject,
            corpus: Corpus::of(subject.algorithm),
            rng: Rng::with_seed(3),
        }
    }

    /// The case in every direction and form of a single call.
    pub fn single_calls<'c>(&self, case: &'c Case) -> impl Iterator<Item = Call<'c>> + use<'c> {
        let subject = self.subject;
        let call = move |(direction, form)| Call::new(subject, case, direction, form);
        subject.calls().into_iter().map(call)
    }

    /// The cases as jobs for a batch, each in a form of its own.
    pub fn jobs<'c>(
        &mut self,
        direction: Direction,
        cases: impl IntoIterator<Item = &'c Case>,
    ) -> Vec<Call<'c>> {
        let subject = self.subject;
        let mut form = || *self.rng.choice(subject.job_forms()).unwrap();
        cases
            .into_iter()
            .map(|case| Call::new(subject, case, direction, form()))
            .collect()
    }

    /// The model's keystream of each length up to `longest`.
    pub fn keystreams(&self, case: &Case, longest: usize) -> impl Iterator<Item = Vec<u8>> {
        let whole = self.corpus.model.keystream(case, longest);
        (0..=longest).map(move |len| whole[..len].to_vec())
    }

    /// Random inputs of these lengths, changed by `adjust`, with the model's answer.
    pub fn solved(&mut self, ad_len: usize, len: usize, adjust: impl FnOnce(&mut Case)) -> Case {
        let mut case = Case::unsealed(self.subject.algorithm, &mut self.rng, ad_len, len);
        adjust(&mut case);
        self.corpus.model.solve(case)
    }

    /// Bursts of three and four, which are too short to be sorted, so any lane may end first. They differ
    /// mostly in their messages or mostly in their AD.
    pub fn small_groups(&mut self, count: usize) -> Vec<Vec<&'static Case>> {
        let halves = self
            .corpus
            .sweep
            .chunks(self.corpus.sweep.len().div_ceil(2));
        let group = |(half, size): (&'static [Case], usize)| {
            // Only messages with one size of tag share lanes.
            let tag_size = self.rng.choice(half).unwrap().tag.len();
            let picks = std::iter::repeat_with(|| self.rng.choice(half).unwrap());
            Vec::from_iter(picks.filter(|case| case.tag.len() == tag_size).take(size))
        };
        let shapes = halves.flat_map(|half| [(half, 3), (half, 4)]);
        shapes.cycle().take(count).map(group).collect()
    }

    pub fn ragged(&mut self, count: usize) -> Vec<&'static Case> {
        (0..count)
            .map(|_| self.rng.choice(&self.corpus.ragged).unwrap())
            .collect()
    }
}

impl Deref for Fixture {
    type Target = Subject;

    fn deref(&self) -> &Subject {
        &self.subject
    }
}
