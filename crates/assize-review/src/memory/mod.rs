//! Going on from an earlier review: what need not be read again, and which findings still stand.

mod earlier;
mod join;
mod readings;
mod recall;
mod remember;

pub(super) use earlier::{ensure_related, remember_unfinished};
pub use earlier::{since_audit, since_record};
pub(super) use join::{Case, Hearing, Joined};
pub(super) use recall::Recall;
