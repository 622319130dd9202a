//! Tests that read changes from real, temporary repositories.
#![allow(clippy::unwrap_used)]

mod bases;
mod commits;
mod lines;
mod objects;
mod patches;
mod sandbox;
mod uncommitted;
