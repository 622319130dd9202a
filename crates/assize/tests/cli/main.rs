//! End-to-end tests: the real binary, in scratch repositories, against models on loopback.
#![allow(clippy::unwrap_used)]

mod changes;
mod configuration;
mod council;
mod faults;
mod fixture;
mod guidance;
mod limits;
mod missions;
mod output;
mod overruling;
mod packs;
mod real_model;
mod signals;
mod support;
mod tools;
