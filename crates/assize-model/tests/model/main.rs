//! Tests the models against mock servers on loopback.
#![allow(clippy::unwrap_used)]

mod credentials;
mod faults;
mod fixture;
mod ledger;
mod rejections;
mod settings;
mod streams;
mod support;
mod wires;
