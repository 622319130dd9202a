//! Changes in real scratch repositories.
#![allow(clippy::unwrap_used)]

mod commits;
mod lines;
mod objects;
mod patches;
mod sandbox;
mod uncommitted;
