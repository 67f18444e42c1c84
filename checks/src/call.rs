use std::fmt;
use std::ops::{DerefMut, Range};
use std::rc::Rc;

use sealane::{Ad, Aead, Deterministic, Error, InOut, Kind, Mac, Nonce, Tag};

use crate::{Case, Cipher, Subject};

/// What output buffers hold before a call. Not zero, so that zeroing shows.
pub const UNWRITTEN: u8 = 0xa5;

/// Encrypting or computing a MAC; decrypting or verifying one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Direction {
    Seal,
    Open,
}

impl Direction {
    /// Both directions.
    pub const BOTH: [Direction; 2] = [Direction::Seal, Direction::Open];

    /// Each way to make a call: whether its tag is forged, and how far its buffers are [shifted](crate::Shifted).
    pub fn forgeries_and_shifts(self) -> &'static [(bool, usize)] {
        match self {
            Direction::Seal => &[(false, 0), (false, 1)],
            Direction::Open => &[(false, 0), (false, 1), (true, 0), (true, 1)],
        }
    }
}

/// Where a call takes its input and puts its output and tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Form {
    Attached,
    AttachedInPlace,
    Detached,
    DetachedInPlace,
    Incremental,
    IncrementalInPlace,
}

impl Form {
    /// The forms that take a message whole.
    pub const WHOLE: [Form; 4] = [
        Form::Attached,
        Form::AttachedInPlace,
        Form::Detached,
        Form::DetachedInPlace,
    ];

    /// Whether the tag and the ciphertext are in one buffer.
    pub fn is_attached(self) -> bool {
        matches!(self, Form::Attached | Form::AttachedInPlace)
    }

    /// Whether the output replaces the input.
    pub fn is_in_place(self) -> bool {
        matches!(
            self,
            Form::AttachedInPlace | Form::DetachedInPlace | Form::IncrementalInPlace
        )
    }
}

/// A call with its buffers laid out, each exactly as long as needed, ready to run alone or as a job.
///
/// Running it allocates nothing and reads no buffer, so that checks see only the library's work.
#[allow(missing_docs)]
pub struct Call<'c, B = Vec<u8>> {
    pub subject: Subject,
    pub case: &'c Case,
    pub direction: Direction,
    pub form: Form,
    pub cipher: Rc<Cipher>,
    pub nonce: B,
    pub ad: B,
    /// Empty in place, where the input starts out in `output`.
    pub input: B,
    pub output: B,
    /// Empty when the tag is attached.
    pub tag: B,
    /// The sizes of the pieces that an incremental call feeds, repeated until the input ends.
    pub pieces: &'c [usize],
}

impl<'c> Call<'c> {
    /// A call over ordinary heap buffers.
    pub fn new(subject: Subject, case: &'c Case, direction: Direction, form: Form) -> Self {
        Call::placed(subject, case, direction, form, |bytes| bytes)
    }
}

impl<'c, B: DerefMut<Target = [u8]>> Call<'c, B> {
    /// A call whose buffers `place` has moved to memory of its choice.
    pub fn placed(
        subject: Subject,
        case: &'c Case,
        direction: Direction,
        form: Form,
        mut place: impl FnMut(Vec<u8>) -> B,
    ) -> Self {
        let attached = if form.is_attached() {
            case.tag.len()
        } else {
            0
        };
        let (mut input, output_len, tag) = match direction {
            Direction::Seal => (
                case.message.clone(),
                case.ciphertext.len() + attached,
                vec![UNWRITTEN; case.tag.len() - attached],
            ),
            Direction::Open => (
                match subject.algorithm.kind() {
                    Kind::Mac => case.message.clone(),
                    Kind::Deterministic => [&case.tag[..attached], &case.ciphertext].concat(),
                    _ => [&case.ciphertext, &case.tag[..attached]].concat(),
                },
                case.ciphertext.len(),
                case.tag[attached..].to_vec(),
            ),
        };
        let mut output = Vec::new();
        if form.is_in_place() {
            std::mem::swap(&mut input, &mut output);
        }
        output.resize(output_len.max(output.len()), UNWRITTEN);
        let cipher = subject.cipher(&case.key, case.tag.len());
        Call {
            subject,
            case,
            direction,
            form,
            cipher: Rc::new(cipher.expect("the case has valid sizes")),
            nonce: place(case.nonce.clone()),
            ad: place(case.ad.clone()),
            input: place(input),
            output: place(output),
            tag: place(tag),
            pieces: &[5, 300, 16, 1100],
        }
    }

    /// Makes the single call. Gives the bytes written to `output`.
    pub fn run(&mut self) -> Result<usize, Error> {
        match (&*Rc::clone(&self.cipher), self.direction) {
            (Cipher::Aead(aead), Direction::Seal) => self.encrypt(aead),
            (Cipher::Aead(aead), Direction::Open) => self.decrypt(aead),
            (Cipher::Deterministic(cipher), _) => self.run_deterministic(cipher),
            (Cipher::Mac(mac), _) => self.authenticate(mac).map(|()| 0),
            (Cipher::Unauthenticated(cipher), direction) => {
                let data = in_out(self.form, &self.input, &mut self.output)?;
                match direction {
                    Direction::Seal => cipher.encrypt(Nonce(&self.nonce), data)?,
                    Direction::Open => cipher.decrypt(Nonce(&self.nonce), data)?,
                }
                Ok(self.case.message.len())
            }
        }
    }

    fn encrypt(&mut self, aead: &Aead) -> Result<usize, Error> {
        let (nonce, ad, len) = (Nonce(&self.nonce), &*self.ad, self.case.message.len());
        let (form, input, output) = (self.form, &*self.input, &mut *self.output);
        let tag = match form {
            Form::Attached => return aead.encrypt(nonce, ad, input, output),
            Form::AttachedInPlace => return aead.encrypt_in_place(nonce, ad, output, len),
            Form::Detached | Form::DetachedInPlace => {
                aead.encrypt_detached(nonce, ad, in_out(form, input, output)?)?
            }
            Form::Incremental | Form::IncrementalInPlace => {
                let mut encryptor = aead.encryptor(nonce)?;
                for piece in cut(ad.len(), self.pieces) {
                    encryptor.associate(&ad[piece])?;
                }
                for piece in cut(len, self.pieces) {
                    let input = input.get(piece.clone()).unwrap_or_default();
                    encryptor.encrypt(in_out(form, input, &mut output[piece])?)?;
                }
                encryptor.finish()
            }
        };
        self.tag.copy_from_slice(tag.as_bytes());
        Ok(len)
    }

    fn decrypt(&mut self, aead: &Aead) -> Result<usize, Error> {
        let (nonce, ad) = (Nonce(&self.nonce), &*self.ad);
        match self.form {
            Form::Attached => aead.decrypt(nonce, ad, &self.input, &mut self.output),
            Form::AttachedInPlace => aead.decrypt_in_place(nonce, ad, &mut self.output),
            form => {
                let data = in_out(form, &self.input, &mut self.output)?;
                aead.decrypt_detached(nonce, ad, data, &Tag::from_bytes(&self.tag)?)
            }
        }
    }

    fn run_deterministic(&mut self, cipher: &Deterministic) -> Result<usize, Error> {
        let (ad, input, output) = (&*self.ad, &*self.input, &mut *self.output);
        match (self.direction, self.form) {
            (Direction::Seal, Form::Attached) => cipher.seal_into(Ad(ad), input, output),
            (Direction::Open, Form::Attached) => cipher.open_into(Ad(ad), input, output),
            (Direction::Seal, form) => {
                let tag = cipher.seal_detached(Ad(ad), in_out(form, input, output)?)?;
                self.tag.copy_from_slice(tag.as_bytes());
                Ok(self.case.message.len())
            }
            (Direction::Open, form) => {
                let data = in_out(form, input, output)?;
                cipher.open_detached(Ad(ad), data, &Tag::from_bytes(&self.tag)?)
            }
        }
    }

    fn puts_tag_first(&self) -> bool {
        self.subject.algorithm.kind() == Kind::Deterministic && self.form.is_attached()
    }

    fn authenticate(&mut self, mac: &Mac) -> Result<(), Error> {
        let (nonce, data) = (Nonce(&self.nonce), &*self.input);
        let stream = || {
            let mut stream = mac.stream(nonce)?;
            cut(data.len(), self.pieces).try_for_each(|piece| stream.update(&data[piece]))?;
            Ok::<_, Error>(stream)
        };
        let tag = match (self.direction, self.form == Form::Incremental) {
            (Direction::Seal, false) => mac.tag(nonce, data)?,
            (Direction::Seal, true) => stream()?.finish(),
            (Direction::Open, false) => {
                return mac.verify(nonce, data, &Tag::from_bytes(&self.tag)?);
            }
            (Direction::Open, true) => return stream()?.verify(&Tag::from_bytes(&self.tag)?),
        };
        self.tag.copy_from_slice(tag.as_bytes());
        Ok(())
    }

    /// The tag that an opening call is about to check, wherever its form keeps it.
    pub fn presented_tag(&mut self) -> &mut [u8] {
        match self.form {
            _ if self.puts_tag_first() => &mut self.input[..self.case.tag.len()],
            Form::Attached => &mut self.input[self.case.ciphertext.len()..],
            Form::AttachedInPlace => &mut self.output[self.case.ciphertext.len()..],
            _ => &mut self.tag,
        }
    }

    /// Makes the single call and asserts that it gives the case's answer.
    #[track_caller]
    pub fn check(&mut self) {
        let result = self.run();
        self.assert_correct(result);
    }

    /// Asserts that the finished call gave the case's answer.
    #[track_caller]
    pub fn assert_correct(&self, result: Result<usize, Error>) {
        let case = self.case;
        // The output should be these two in a row.
        let (body, tag): (&[u8], &[u8]) = match (self.subject.algorithm.kind(), self.direction) {
            (Kind::Mac, _) => (&[], &[]),
            (_, Direction::Open) => (&case.message, &[]),
            _ if self.puts_tag_first() => (&case.tag, &case.ciphertext),
            _ if self.form.is_attached() => (&case.ciphertext, &case.tag),
            _ => (&case.ciphertext, &[]),
        };
        assert_eq!(result, Ok(body.len() + tag.len()), "{self}");
        if self.output[..body.len()] != *body {
            let at = self.output.iter().zip(body).position(|(a, b)| a != b);
            panic!("{self}: output differs from byte {at:?}");
        }
        let found = match self.form.is_attached() {
            true => (&self.output[body.len()..][..tag.len()], tag),
            false => (&self.tag[..case.tag.len()], &case.tag[..]),
        };
        assert_eq!(found.0, found.1, "{self}: wrong tag");
    }

    /// Asserts that the finished call refused its tag and released nothing.
    #[track_caller]
    pub fn assert_rejected(&self, result: Result<usize, Error>) {
        assert_eq!(result, Err(Error::InvalidTag), "{self}");
        let output = &self.output[..self.case.ciphertext.len()];
        if self.form.is_in_place() {
            assert!(
                output == self.case.ciphertext,
                "{self}: ciphertext not put back"
            );
        } else {
            assert!(output.iter().all(|&b| b == 0), "{self}: output not zeroed");
        }
    }
}

impl<B> fmt::Display for Call<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Case {
            nonce,
            ad,
            message,
            tag,
            ..
        } = self.case;
        write!(f, "{} {:?} {:?}", self.subject, self.direction, self.form)?;
        if matches!(self.form, Form::Incremental | Form::IncrementalInPlace) {
            write!(f, " in pieces of {:?}", self.pieces)?;
        }
        write!(
            f,
            ", bytes of nonce {}, AD {}, message {}, tag {}",
            nonce.len(),
            ad.len(),
            message.len(),
            tag.len()
        )
    }
}

pub(crate) fn in_out<'a>(
    form: Form,
    input: &'a [u8],
    output: &'a mut [u8],
) -> Result<InOut<'a>, Error> {
    match form.is_in_place() {
        true => Ok(InOut::in_place(output)),
        false => InOut::new(input, output),
    }
}

/// Cuts `0..len` into consecutive ranges of the given sizes, repeated.
fn cut(len: usize, sizes: &[usize]) -> impl Iterator<Item = Range<usize>> {
    sizes.iter().cycle().scan(0, move |done, &size| {
        let start = *done;
        *done += size.min(len - start);
        (start < len).then_some(start..*done)
    })
}
