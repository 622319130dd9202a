//! Finds secrets in text, and hides them.
//!
//! The two jobs have different thresholds. A false positive wastes someone's time, so [`detect`] reports only values
//! that are clearly real. A missed secret is a leak, so [`hide`] hides everything that could be a secret: the reported
//! values, any literal assigned to a name such as `password`, and the [`known`] secrets of this run.
//!
//! `search` runs the matchers: `formats` recognises a secret by its shape, `named` by the name that it is assigned to,
//! and `layers` decodes escapes and base64 so that the other two can search the result. `logins` and `key_stores`
//! know whole kinds of file.
//!
//! The matchers are written by hand over bytes, so that no regular expression has to be compiled at startup.

mod bytes;
mod formats;
mod hide;
mod key_stores;
pub mod known;
mod layers;
mod logins;
mod looks;
mod marks;
mod matches;
mod named;
mod numbering;
mod repeats;
mod report;
mod search;
mod secret;
mod stream;
mod syntax;
#[cfg(test)]
mod tests;
mod value_set;

pub use hide::{hide, hide_in_instructions, hide_numbered, hide_reported, hide_values, values};
pub use key_stores::{KEY_STORE, is_key_store};
pub use logins::{is_login_file, logins};
pub use looks::cannot_be_guessed;
pub use marks::{MARK, has_mark, without_numbers};
pub use numbering::Numbering;
pub use report::{detect, rules};
pub use secret::{Secret, SecretRule, Severity};
pub use stream::HidingWriter;
pub use syntax::Syntax;
