//! Continuing an earlier review of the same change.
//!
//! A record holds a [`Memory`](assize_core::memory::Memory) for the next review. This module reads it, and works out
//! what still holds. The `reconcile` stage merges its findings with the new ones, and `record` writes the next memory.

mod carryover;
mod digests;
mod followed;
mod saved;

pub(crate) use carryover::Carryover;
pub(crate) use followed::FollowedFinding;
pub(crate) use saved::after_unfinished_review;
pub use saved::{since_audit, since_record};
