//! Going on from an earlier review: what need not be read again, and which findings still stand.

mod earlier;
mod join;
mod readings;
mod recall;
mod remember;

pub(crate) use earlier::since_audit;
pub use earlier::since_record;
pub(super) use earlier::{ensure_related, remember_unfinished};
pub(super) use join::{Case, Hearing, Joined};
pub(super) use recall::Recall;
