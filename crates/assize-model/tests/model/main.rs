#![allow(clippy::unwrap_used)]

mod faults;
mod fixture;
mod ledger;
mod settings;
mod support;
mod wires;
