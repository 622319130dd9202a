//! `assize review --since`, which continues from an earlier review.

pub mod basics;
pub mod edge_cases;
mod random_pushes;
