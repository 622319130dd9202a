//! End-to-end tests: the real binary, in scratch repositories, against models on loopback.
#![allow(clippy::unwrap_used)]

mod batches;
mod changes;
mod chaos;
mod configuration;
mod context;
mod conveniences;
mod council;
mod eval;
mod faults;
mod fixture;
mod guidance;
mod init;
mod limits;
mod mcp;
mod missions;
mod output;
mod overruling;
mod packs;
mod placing;
mod pulls;
mod real_model;
mod replay;
mod report;
mod signals;
mod stored;
mod support;
mod tools;
mod tutorial;
