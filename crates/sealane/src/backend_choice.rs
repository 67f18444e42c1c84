//! Choosing a backend by name.

use core::str::FromStr;

use crate::{Backend, Error, Result};

impl Backend {
    /// The backend with this name, in any letter case. One that this CPU cannot run is an error.
    pub fn by_name(name: &str) -> Result<Self> {
        let name = Self::NAMES
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(name))
            .ok_or(Error::UnknownBackend)?;
        Self::available()
            .find(|backend| backend.name() == name)
            .ok_or(Error::UnsupportedBackend(name))
    }

    /// The backend named by `SEALANE_BACKEND`, or the best one if that is unset or empty.
    ///
    /// Nothing else in this crate reads the environment.
    #[cfg(feature = "std")]
    pub fn from_env() -> Result<Self> {
        match std::env::var_os("SEALANE_BACKEND") {
            Some(name) if !name.is_empty() => Self::by_name(&name.to_string_lossy()),
            _ => Ok(Self::best()),
        }
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::by_name(name)
    }
}
