//! End-to-end tests: the real binary, in scratch repositories, against models on loopback.
#![allow(clippy::unwrap_used)]

mod support;
