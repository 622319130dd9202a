//! `assize review --since`, which continues from an earlier review.

pub mod basics;
mod closing;
pub mod edge_cases;
mod random_pushes;
