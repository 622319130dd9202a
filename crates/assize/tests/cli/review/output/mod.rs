//! What a review prints.

mod ci_formats;
mod formats;
mod proofs;
mod remarks;
mod secrets;
