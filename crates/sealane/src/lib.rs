//! Authenticated encryption that seals many messages at once, in vector lanes.
