//! Reads a change from git, decides how each changed file is checked, and gives redacted access to the reviewed tree.
//!
//! Nothing here calls a model. Start at [`Workspace`], which holds the changed files and the tree.
//!
//! | modules | job |
//! |---|---|
//! | `workspace`, `read`, `renames`, `patch` | build a [`Workspace`] from git, or from a saved record |
//! | `file`, `version`, `treatment`, `newly_run`, `notice` | one changed file, as [`FileChange`] |
//! | `paths`, `path_rules`, `secret_names`, [`generated`], `content`, `lockfiles` | classify a file by its path and its bytes |
//! | `diff`, `sample`, [`encoded`], `diff_around` | render a diff for the model or for a record |
//! | `snapshot`, `search`, `corpus` | read and search the reviewed tree, as [`Snapshot`] |
//! | [`known_secrets`] | learns the project's secret values, so that they are redacted everywhere |
//! | [`quote`], [`anchor`], [`net`] | locate code that a model quoted, or that an earlier review saw |
//! | `libraries` | finds the locked versions of what a changed file imports |
//! | [`context`] | selects the related code that is shown with a change |

pub mod anchor;
mod content;
pub mod context;
mod corpus;
mod diff;
mod diff_around;
pub mod encoded;
mod file;
pub mod generated;
pub mod known_secrets;
mod libraries;
mod lockfiles;
pub mod net;
mod newly_run;
mod notice;
mod patch;
mod path_rules;
mod paths;
pub mod quote;
mod read;
mod renames;
mod sample;
mod sandboxed;
mod search;
mod secret_names;
mod snapshot;
mod treatment;
mod version;
mod workspace;

pub use content::{is_binary, is_media};
pub use corpus::{Found, LeftOut};
pub use file::{FileChange, MAX_TEXT_BYTES};
pub use libraries::Libraries;
pub use patch::{Rebuilt, rebuild};
pub use path_rules::{PathClass, PathRules};
pub use paths::{contains_credential, folders_above, redacted_path};
pub use read::MAX_MEDIA_BYTES;
pub use sandboxed::SandboxedCopy;
pub use secret_names::is_secret;
pub use snapshot::{Denied, Snapshot};
pub use treatment::Treatment;
pub use version::Version;
pub use workspace::Workspace;
