//! Puts a question to a board of models, one of which is a contrarian, and gets GO, PIVOT or NO_GO.
//!
//! `assize council`, missions, `assize learn` and a review with a council all use this crate. The votes are counted in
//! `assize_core::council`, so that a record can be checked without a model.
//!
//! | modules | job |
//! |---|---|
//! | `flat_pack` | the `assize council` command, and the file that holds its question |
//! | `options`, `project`, `board_file` | the user's options, the configuration and the list of members |
//! | `evidence`, `change` | the signals and the measured facts that a board reads |
//! | `board`, `voters`, `context` | connecting the members' models, and collecting the votes phase by phase |
//! | `poll`, `prompt`, `vote` | asking one member's model, and parsing its vote |
//! | `offline` | the rule-based vote that is used when there is no model |

mod board;
mod board_file;
mod change;
mod context;
mod evidence;
mod flat_pack;
mod offline;
mod options;
mod poll;
mod project;
mod prompt;
mod vote;
mod voters;

pub use board::Board;
pub use change::describe_change;
pub use evidence::{Evidence, Fact};
pub use flat_pack::{FlatPack, council};
pub use options::Options;
pub use project::{ConfigCommit, Project};

assize_core::catalog!();
