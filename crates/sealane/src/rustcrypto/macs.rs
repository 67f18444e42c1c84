//! A type with the `digest` traits for each MAC. They take a nonce, so `KeyIvInit` makes them.

use core::marker::PhantomData;

use digest::array::{ArraySize, typenum::U};
use digest::common::{Iv, IvSizeUser, Key, KeyIvInit, KeySizeUser};
use digest::{FixedOutput, MacMarker, Output, OutputSizeUser, Update};

use super::{CHECKED, check_sizes};
use crate::catalogue::*;
use crate::instance::Instance;
use crate::{Kind, Mac, MacStream, Nonce};

macro_rules! macs {
    ($($name:ident = $row:path),* $(,)?) => {$(
        #[doc = concat!("[`", stringify!($row), "`] as a [`Mac`](digest::Mac), with a tag of `T` bytes.")]
        ///
        /// Using its key for a cipher too allows forgeries.
        ///
        /// ```
        /// use sealane::rustcrypto::digest::{Mac, common::KeyIvInit};
        #[doc = concat!("use sealane::rustcrypto::", stringify!($name), " as Chosen;")]
        ///
        /// # let (key, nonce) = Default::default();
        /// let tag = <Chosen>::new(&key, &nonce).chain_update("high tide").finalize();
        /// <Chosen>::new(&key, &nonce).chain_update("high tide").verify(&tag.into_bytes())?;
        /// # Ok::<(), sealane::rustcrypto::digest::MacError>(())
        /// ```
        #[derive(Debug)]
        pub struct $name<T = U<{ $row.tag_sizes[0] }>>(MacStream, PhantomData<T>);

        impl<T> MacMarker for $name<T> {}

        impl<T> KeySizeUser for $name<T> {
            type KeySize = U<{ $row.key_size }>;
        }

        impl<T> IvSizeUser for $name<T> {
            type IvSize = U<{ $row.nonce_size }>;
        }

        impl<T: ArraySize> OutputSizeUser for $name<T> {
            type OutputSize = T;
        }

        impl<T: ArraySize> KeyIvInit for $name<T> {
            fn new(key: &Key<Self>, nonce: &Iv<Self>) -> Self {
                const { check_sizes(&$row, $row.nonce_size, T::USIZE) };
                let mac = Instance::new(&$row, Kind::Mac, key).map(Mac);
                let stream = mac.and_then(|mac| mac.with_tag_size(T::USIZE)?.stream(Nonce(nonce)));
                Self(stream.expect(CHECKED), PhantomData)
            }
        }

        impl<T> Update for $name<T> {
            fn update(&mut self, data: &[u8]) {
                self.0.update(data).expect("no input reaches 2^61 bytes");
            }
        }

        impl<T: ArraySize> FixedOutput for $name<T> {
            fn finalize_into(self, output: &mut Output<Self>) {
                output.copy_from_slice(self.0.finish().as_bytes());
            }
        }
    )*};
}

macs! {
    HiaeMac = HIAE_MAC,
    AegisMac128L = AEGISMAC_128L, AegisMac128X2 = AEGISMAC_128X2, AegisMac128X4 = AEGISMAC_128X4,
    AegisMac256 = AEGISMAC_256, AegisMac256X2 = AEGISMAC_256X2, AegisMac256X4 = AEGISMAC_256X4,
}
