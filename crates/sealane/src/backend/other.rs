//! Architectures with no vector backend.

use super::portable::Portable;

super::backends!(Portable = "portable");
