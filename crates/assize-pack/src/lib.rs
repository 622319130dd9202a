//! Builds context packs: files from disk, fitted into a token budget for a model and sealed with their hashes.
//!
//! | modules | job |
//! |---|---|
//! | `build` | the steps of `assize context-pack`: [`pack`] and [`cut`] |
//! | `read`, `file`, `parts` | read each file, and split it into functions and signatures |
//! | `rank`, `fill` | rank the files against the brief, and divide the budget among them |
//! | `history`, [`failures`] | summarize earlier records |
//! | [`retrieval`] | `assize index` and `assize search`, whose hits can go into a pack |
//! | `markdown`, `verify` | render a pack, and check a saved one |

mod build;
pub mod failures;
mod file;
mod fill;
mod history;
mod markdown;
mod parts;
mod rank;
mod read;
pub mod retrieval;
mod verify;

pub use build::{Options, cut, pack};
pub use markdown::markdown;
pub use verify::{differences_on_disk, seal_file, verify};

assize_core::catalog!();
