//! Reads pull requests on GitHub, GitLab, Gitea and Forgejo, and publishes reviews to them.
//!
//! The crate publishes a finished record. It never decides whether a change passes.
//!
//! [`Forge`] is the entry point. Everything that differs between forges is in the `forges` folder, whose `mod.rs`
//! explains how to add one.

mod adapter;
mod address;
mod body;
mod ci;
mod client;
mod diff;
mod discussion;
mod error;
mod forge;
mod forges;
mod inline;
mod kind;
mod markdown;
mod publication;
mod publish;
mod pull;
mod recall;
mod receipt;
mod state;
mod status;
mod variables;
mod waivers;

pub use address::Address;
pub use ci::{is_secret_variable, pull_in_ci, repository_in_ci, user_in_ci};
pub use discussion::Discussion;
pub use error::ForgeError;
pub use forge::Forge;
pub use kind::Kind;
pub use publication::{Answer, Publication, Published};
pub use pull::{GitAccess, Pull, STATUS_NAME, StatusState};
pub use state::StateProblem;
pub use waivers::{OfferedWaivers, RefusalReason, RefusedWaiver};
