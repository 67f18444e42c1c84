use std::fmt;

use sealane::{Algorithm, Backend, Error, Kind, Options, catalogue};

use crate::{Call, Case, Direction, Form};

/// One algorithm on one backend.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Subject {
    pub algorithm: &'static Algorithm,
    pub backend: Backend,
}

pub use sealane::Keyed as Cipher;

impl Subject {
    /// Pairs of AD and message length for code that the usual ones would miss. GCM has straight code
    /// for each number of registers, up to eight, in the end of a message.
    pub fn extra_lengths(self) -> Vec<(usize, usize)> {
        let blocks = if self.algorithm.name().ends_with("-gcm") {
            0..32
        } else {
            0..0
        };
        Vec::from_iter(blocks.map(|count| ([13, 40, 13][count % 3], 16 * count + 5)))
    }

    /// A length past which a wide cipher changes its kernel, as a pair like those of
    /// [`Self::extra_lengths`]. It is for single calls, since a batch runs such messages one by one.
    pub fn striped_length(self) -> Option<(usize, usize)> {
        let name = self.algorithm.name();
        (name.ends_with("x2") || name.ends_with("x4")).then_some((13, 25 * 1024 + 5))
    }

    /// Whether the algorithm authenticates, so that a message can be forged.
    pub fn has_tag(self) -> bool {
        self.algorithm.kind() != Kind::Unauthenticated
    }

    /// The bytes at the end of a tag that commit to the key. Those bytes have a verdict of their own.
    pub fn commitment_len(self) -> usize {
        match self.algorithm.name() {
            "aether-committed" => 32,
            _ => 0,
        }
    }

    /// Whether the algorithm's nonce may be a secret. CTR branches on where its counter wraps.
    pub fn hides_nonce(self) -> bool {
        !self.algorithm.name().ends_with("-ctr")
    }

    /// Every catalogue entry that has a key, on every backend that this CPU runs.
    pub fn all() -> impl Iterator<Item = Subject> {
        Self::of_any_kind().filter(|subject| !subject.is_keyless())
    }

    fn of_any_kind() -> impl Iterator<Item = Subject> {
        catalogue::all()
            .iter()
            .copied()
            .flat_map(Self::on_every_backend)
    }

    /// The algorithm on every backend that this CPU runs. From here on, misaligned outputs take the loops
    /// for Zen 3, which no check would reach on another CPU. Aligned outputs still take the usual loops.
    pub fn on_every_backend(algorithm: &'static Algorithm) -> impl Iterator<Item = Subject> {
        sealane_core::backend::assume_slow_misaligned_stores();
        Backend::available().map(move |backend| Subject { algorithm, backend })
    }

    /// Those whose `ALGORITHM::BACKEND` contains `part`. A check of nothing would pass, so none is a panic.
    pub fn matching(part: &str) -> Vec<Subject> {
        Self::matching_among(Self::all(), part)
    }

    fn matching_among(subjects: impl Iterator<Item = Subject>, part: &str) -> Vec<Subject> {
        let found = Vec::from_iter(subjects.filter(|s| s.to_string().contains(part)));
        assert!(
            !found.is_empty(),
            "nothing that this CPU runs matches {part:?}"
        );
        found
    }

    /// Those that the program's first argument selects, or `default` if it has none.
    pub fn selected(default: &str) -> Vec<Subject> {
        Self::matching(std::env::args().nth(1).as_deref().unwrap_or(default))
    }

    /// Like [`Self::selected`], with hashes and permutations too.
    pub fn selected_of_any_kind() -> Vec<Subject> {
        Self::matching_among(
            Self::of_any_kind(),
            &std::env::args().nth(1).unwrap_or_default(),
        )
    }

    /// Keys the algorithm.
    pub fn cipher(self, key: &[u8], tag_size: usize) -> Result<Cipher, Error> {
        let options = Options::new().backend(self.backend).tag_size(tag_size);
        options.keyed(self.algorithm, key)
    }

    /// The forms in which a single call can go in this direction.
    pub fn forms(self, direction: Direction) -> Vec<Form> {
        use Form::*;
        let incremental: &[Form] = match (self.algorithm.kind(), direction) {
            _ if !self.algorithm.can_stream() => &[],
            (Kind::Aead, Direction::Seal) => &[Incremental, IncrementalInPlace],
            (Kind::Mac, _) => &[Incremental],
            _ => &[],
        };
        [self.job_forms(), incremental].concat()
    }

    /// The form that copies, with its tag detached if it can be.
    pub fn copying_form(self) -> Form {
        match self.algorithm.expands() {
            true => Form::Attached,
            false => Form::Detached,
        }
    }

    /// The same in place, except for a MAC, which has no output.
    pub fn in_place_form(self) -> Form {
        *self.job_forms().last().expect("every kind has a form")
    }

    /// Every direction and form of a single call.
    pub fn calls(self) -> Vec<(Direction, Form)> {
        let forms = |direction| {
            self.forms(direction)
                .into_iter()
                .map(move |f| (direction, f))
        };
        Direction::BOTH.into_iter().flat_map(forms).collect()
    }

    /// The forms that a batch job can take; none if the algorithm has no batch call.
    pub fn job_forms(self) -> &'static [Form] {
        match self.algorithm.kind() {
            Kind::Aead if self.algorithm.expands() => &[Form::Attached, Form::AttachedInPlace],
            Kind::Aead => &Form::WHOLE,
            Kind::Deterministic => &[Form::Attached, Form::Detached, Form::DetachedInPlace],
            Kind::Mac => &[Form::Detached],
            Kind::Unauthenticated => &[Form::Detached, Form::DetachedInPlace],
            Kind::Hash | Kind::Permutation => &[],
        }
    }

    /// Fills in the case's ciphertext and tag with a single call.
    pub fn seal(self, mut case: Case) -> Case {
        if self.is_keyless() {
            case.ciphertext = self.output(&case.message);
            return case;
        }
        let mut call = Call::new(self, &case, Direction::Seal, self.copying_form());
        call.run().expect("a valid case seals");
        let mut sealed = [call.output, call.tag].concat();
        case.tag = sealed.split_off(case.ciphertext.len());
        case.ciphertext = sealed;
        case
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.algorithm.name(), self.backend.name())
    }
}
