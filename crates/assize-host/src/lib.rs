//! The inputs that every command gets from the program that runs it, and the error for a command that cannot start.
//!
//! Assize's libraries print nothing and read no environment variable. The caller passes them a [`Host`] instead.
//!
//! | module | job |
//! |---|---|
//! | `host` | [`Host`]: the working folder, the model settings, the cache and the deadline |
//! | `progress` | [`Progress`]: where status lines, log lines and warnings go |
//! | `refusal` | [`Refusal`]: bad usage, configuration or input |
//! | [`files`] | reads the files that the operator names, and resolves paths |

pub mod files;
mod host;
mod progress;
mod refusal;

pub use host::Host;
pub use progress::{Progress, Silent};
pub use refusal::Refusal;
