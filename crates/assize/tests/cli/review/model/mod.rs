//! The conversation with the model: its tools, limits, failures and findings.

mod bad_replies;
mod external_program;
mod finding_locations;
mod fixture;
mod harm;
mod limits;
mod no_model;
mod objections;
mod proofs;
mod providers;
mod tools;
mod verifier;
