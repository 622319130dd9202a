//! `assize review`.

mod change;
mod config;
mod model;
mod output;
mod own_checks;
mod prompt;
mod pull_request;
mod scanners;
mod signals;
mod since;
mod timeouts;
