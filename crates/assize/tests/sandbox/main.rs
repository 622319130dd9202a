//! Tests of the built-in sandbox. They are here because its stages are the `assize` binary.
//!
//! A command tries only files, sockets and processes that its own test has made.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "these are tests")]

mod dependencies;
mod limits;
mod machine;
mod walls;
