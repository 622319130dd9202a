//! End-to-end tests: the real binary, in scratch repositories, against models on loopback.
#![allow(clippy::unwrap_used)]

mod batches;
mod changes;
mod configuration;
mod context;
mod council;
mod eval;
mod faults;
mod fixture;
mod guidance;
mod limits;
mod missions;
mod output;
mod overruling;
mod packs;
mod placing;
mod real_model;
mod replay;
mod signals;
mod support;
mod tools;
