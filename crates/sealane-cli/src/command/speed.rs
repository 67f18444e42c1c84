//! `speed`: a quick look at the throughput of the public calls, whole.

use super::print_line;
use crate::args::{Choice, Speed};
use crate::failure::{Failure, Result};
use sealane::hazmat::{Permutation, Unauthenticated};
use sealane::{
    Aead, Algorithm, Backend, DecryptJob, Digest, EncryptJob, Hash, InOut, Kind, Mac, Nonce,
    Status, Tag, catalogue, decrypt_batch, encrypt_batch,
};
use std::hint::black_box;
use std::time::{Duration, Instant};

const SIZES: [usize; 3] = [64, 1536, 16384];
const AD: &[u8] = &[0xad; 48];
/// A batch is 32 messages, or as many as fit in this.
const WORKING_SET: usize = 128 * 1024;
const TURNS: usize = 3;
const TURN: Duration = Duration::from_millis(10);

pub fn speed(args: &Speed, backend: Backend) -> Result<()> {
    let subjects = algorithms(args)?.into_iter().map(|algorithm| {
        let keyed = Keyed::new(algorithm, &args.choice, backend)?;
        Ok((algorithm, keyed))
    });
    let subjects: Vec<_> = subjects.collect::<Result<_>>()?;
    print_line(format!(
        "Gbit/s on one core, backend {backend}. For a MAC, seal makes a tag and open checks it.\n\
         For a hash, seal is hashing. For a permutation, open is the inverse.\n"
    ))?;
    let titles = ["seal", "seal batch", "open", "open batch"];
    print_row("algorithm", "status", "bytes", titles.map(String::from))?;
    for (algorithm, keyed) in subjects {
        let limit = algorithm.max_message_len().try_into().unwrap_or(usize::MAX);
        let mut sizes = SIZES.map(|size| size.min(limit)).to_vec();
        sizes.dedup();
        for size in sizes {
            let rates = keyed.measure(algorithm, size)?;
            let cells = rates.iter().map(|rate| format!("{rate:.2}"));
            let status = algorithm.status().name();
            print_row(algorithm.name(), status, &size.to_string(), cells)?;
        }
    }
    Ok(())
}

fn print_row(
    name: &str,
    status: &str,
    size: &str,
    cells: impl IntoIterator<Item = String>,
) -> Result<()> {
    let cells = String::from_iter(cells.into_iter().map(|cell| format!("{cell:>12}")));
    print_line(format!("{name:18} {status:9} {size:>6}{cells}"))
}

/// Those named, or else all that the options allow.
fn algorithms(args: &Speed) -> Result<Vec<&'static Algorithm>> {
    let Choice { research, tag_size } = args.choice;
    if !args.algorithms.is_empty() {
        let names = args.algorithms.iter();
        return names.map(|name| args.choice.find(name)).collect();
    }
    let allowed: Vec<_> = (catalogue::all().iter().copied())
        .filter(|algorithm| research || algorithm.status() != Status::Research)
        .filter(|algorithm| tag_size.is_none_or(|size| algorithm.tag_sizes().contains(&size)))
        .collect();
    if allowed.is_empty() {
        return Err(Failure::usage(
            "no algorithm has that tag size; see `sealane list`",
        ));
    }
    Ok(allowed)
}

enum Keyed {
    Aead(Box<Aead>),
    Mac(Box<Mac>),
    Unauthenticated(Box<Unauthenticated>),
    Hash(Hash),
    Permutation(Permutation),
}

type Measured<T> = std::result::Result<T, sealane::Error>;

/// Gbit/s for seal, seal batch, open and open batch. A hash has the first two.
type Rates = Vec<f64>;

impl Keyed {
    fn new(algorithm: &'static Algorithm, choice: &Choice, backend: Backend) -> Result<Self> {
        let key = vec![0x5e; algorithm.key_size()];
        if key.is_empty() {
            choice.require_no_tag(algorithm)?;
        }
        Ok(match algorithm.kind() {
            Kind::Mac => Self::Mac(choice.mac(algorithm, &key, backend)?.into()),
            Kind::Unauthenticated => {
                Self::Unauthenticated(choice.unauthenticated(algorithm, &key, backend)?.into())
            }
            Kind::Hash => Self::Hash(Hash::new(algorithm)?.with_backend(backend)),
            Kind::Permutation => {
                Self::Permutation(Permutation::new(algorithm)?.with_backend(backend))
            }
            Kind::Aead => Self::Aead(choice.aead(algorithm, &key, backend)?.into()),
        })
    }

    fn measure(&self, algorithm: &Algorithm, size: usize) -> Measured<Rates> {
        let count = (WORKING_SET / size).min(32);
        let nonces = (0..count).map(|i| vec![i as u8; algorithm.nonce_size()]);
        let load = Load {
            size,
            nonces: nonces.collect(),
            plain: vec![0x5a; count * size],
        };
        match self {
            Self::Aead(aead) => load.through_aead(aead),
            Self::Mac(mac) => load.through_mac(mac),
            Self::Unauthenticated(cipher) => load.through_unauthenticated(cipher),
            Self::Hash(hash) => load.through_hash(hash),
            Self::Permutation(permutation) => load.through_permutation(permutation),
        }
    }
}

/// Messages of one size, each with its nonce.
struct Load {
    size: usize,
    nonces: Vec<Vec<u8>>,
    plain: Vec<u8>,
}

impl Load {
    fn messages(&self) -> impl Iterator<Item = (Nonce<'_>, &[u8])> {
        let nonces = self.nonces.iter().map(|nonce| Nonce(nonce));
        nonces.zip(self.plain.chunks(self.size))
    }

    fn through_aead(&self, aead: &Aead) -> Measured<Rates> {
        let len = aead.encrypted_len(self.size);
        let stride = len.next_multiple_of(64);
        let mut sealed = vec![0; self.nonces.len() * stride];
        let mut opened = sealed.clone();
        let seal = self.rate(|| {
            let mut pairs = self.messages().zip(sealed.chunks_mut(stride));
            pairs
                .try_for_each(|((nonce, plain), out)| aead.encrypt(nonce, AD, plain, out).map(drop))
        })?;
        let seal_batch = self.rate(|| {
            let pairs = self.messages().zip(sealed.chunks_mut(stride));
            let jobs =
                pairs.map(|((nonce, plain), out)| EncryptJob::new(aead, nonce, AD, plain, out));
            encrypt_batch(&mut jobs.collect::<Vec<_>>())
        })?;
        let inputs = || {
            let pairs = self.messages().zip(sealed.chunks(stride));
            pairs.map(|((nonce, _), sealed)| (nonce, &sealed[..len]))
        };
        let open = self.rate(|| {
            let mut pairs = inputs().zip(opened.chunks_mut(stride));
            pairs.try_for_each(|((nonce, sealed), out)| {
                aead.decrypt(nonce, AD, sealed, out).map(drop)
            })
        })?;
        let open_batch = self.rate(|| {
            let pairs = inputs().zip(opened.chunks_mut(stride));
            let jobs =
                pairs.map(|((nonce, sealed), out)| DecryptJob::new(aead, nonce, AD, sealed, out));
            decrypt_batch(&mut jobs.collect::<Vec<_>>())
        })?;
        Ok(vec![seal, seal_batch, open, open_batch])
    }

    fn through_mac(&self, mac: &Mac) -> Measured<Rates> {
        let tag_all = || -> Measured<Vec<Tag>> {
            self.messages()
                .map(|(nonce, data)| mac.tag(nonce, data))
                .collect()
        };
        let tags = tag_all()?;
        let mut written = vec![0; tags.len() * mac.tag_size()];
        let tag = self.rate(|| tag_all().map(|tags| drop(black_box(tags))))?;
        let tag_batch = self.rate(|| {
            let pairs = self.messages().zip(written.chunks_mut(mac.tag_size()));
            let jobs = pairs.map(|((nonce, data), out)| EncryptJob::mac(mac, nonce, data, out));
            encrypt_batch(&mut jobs.collect::<Vec<_>>())
        })?;
        let verify = self.rate(|| {
            let mut pairs = self.messages().zip(&tags);
            pairs.try_for_each(|((nonce, data), tag)| mac.verify(nonce, data, tag))
        })?;
        let verify_batch = self.rate(|| {
            let pairs = self.messages().zip(&tags);
            let jobs =
                pairs.map(|((nonce, data), tag)| DecryptJob::mac(mac, nonce, data, tag.as_bytes()));
            decrypt_batch(&mut jobs.collect::<Vec<_>>())
        })?;
        Ok(vec![tag, tag_batch, verify, verify_batch])
    }

    fn through_unauthenticated(&self, cipher: &Unauthenticated) -> Measured<Rates> {
        let mut data = self.plain.clone();
        Ok(vec![
            self.rate(|| {
                self.in_place(&mut data)
                    .try_for_each(|(nonce, data)| cipher.encrypt(nonce, data))
            })?,
            self.rate(|| {
                let jobs = self
                    .in_place(&mut data)
                    .map(|(nonce, data)| cipher.encrypt_job(nonce, data));
                encrypt_batch(&mut jobs.collect::<Vec<_>>())
            })?,
            self.rate(|| {
                self.in_place(&mut data)
                    .try_for_each(|(nonce, data)| cipher.decrypt(nonce, data))
            })?,
            self.rate(|| {
                let jobs = self
                    .in_place(&mut data)
                    .map(|(nonce, data)| cipher.decrypt_job(nonce, data));
                decrypt_batch(&mut jobs.collect::<Vec<_>>())
            })?,
        ])
    }

    fn through_hash(&self, hash: &Hash) -> Measured<Rates> {
        let inputs = Vec::from_iter(self.plain.chunks(self.size));
        let mut digests = vec![Digest::default(); inputs.len()];
        let one = |input: &&[u8]| hash.digest(input).map(|digest| _ = black_box(digest));
        Ok(vec![
            self.rate(|| inputs.iter().try_for_each(one))?,
            self.rate(|| hash.digest_batch(&inputs, &mut digests))?,
        ])
    }

    fn through_permutation(&self, permutation: &Permutation) -> Measured<Rates> {
        let (mut data, mut rates) = (self.plain.clone(), Vec::new());
        for call in [Permutation::permute, Permutation::unpermute] {
            for len in [self.size, data.len()] {
                let each = |blocks: &mut [u8]| call(permutation, blocks);
                rates.push(self.rate(|| data.chunks_mut(len).try_for_each(each))?);
            }
        }
        Ok(rates)
    }

    fn in_place<'a>(&'a self, data: &'a mut [u8]) -> impl Iterator<Item = (Nonce<'a>, InOut<'a>)> {
        let nonces = self.messages().map(|(nonce, _)| nonce);
        nonces.zip(data.chunks_mut(self.size).map(InOut::in_place))
    }

    /// The best of a few short turns, in Gbit/s. One `pass` takes every message once.
    fn rate(&self, mut pass: impl FnMut() -> Measured<()>) -> Measured<f64> {
        let mut best: f64 = 0.0;
        for _ in 0..TURNS {
            let (start, mut passes) = (Instant::now(), 0);
            while passes == 0 || start.elapsed() < TURN {
                // Growing steps keep the clock's own cost out of the figure.
                let more = (passes / 4).max(1);
                (0..more).try_for_each(|_| black_box(pass()))?;
                passes += more;
            }
            let bits = 8.0 * self.plain.len() as f64 * f64::from(passes);
            best = best.max(bits / start.elapsed().as_secs_f64() / 1e9);
        }
        Ok(best)
    }
}
