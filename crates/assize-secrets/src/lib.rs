//! Finding secrets in text, and hiding them.
//!
//! The two jobs make different mistakes. A false finding wastes someone's time, so [`detect`] reports only values that
//! are plainly real. A missed secret is a leak, so [`hide`] hides all that could be one: what is reported, any literal
//! under a secret's name, and the [`known`] values of this run.
//!
//! Matching is written by hand over bytes, so that nothing has to be compiled when the program starts.

mod bytes;
mod formats;
mod hide;
pub mod known;
mod layers;
mod looks;
mod marks;
mod named;
mod repeats;
mod report;
mod search;
mod stream;
mod syntax;
#[cfg(test)]
mod tests;

pub use hide::{hide, hide_in_instructions, hide_numbered, hide_reported, hide_values, values};
pub use marks::{MARK, Numbering, has_mark, without_numbers};
pub use report::{Secret, SecretRule, Severity, detect, rules};
pub use stream::HidingWriter;
pub use syntax::Syntax;
