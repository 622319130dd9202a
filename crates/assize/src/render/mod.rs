//! Turns records into text, Markdown, SARIF and HTML. Rendering adds no facts to a record and decides nothing.
//!
//! The modules form three layers:
//!
//! - `wording`, `summary`, `facts`, `findings`, `proof` and `earlier` produce translated plain text that all formats share.
//! - `terminal_layout` and `markdown_layout` arrange such text into headlines, sections and tables.
//! - Each other module renders one kind of record, or one format of a review.

mod answers;
pub mod ci;
pub mod comments;
pub mod council;
pub mod doctor;
mod earlier;
pub mod eval;
mod facts;
mod findings;
pub mod html;
pub mod log;
mod markdown;
mod markdown_layout;
pub mod mission;
pub mod pack;
mod preview;
mod proof;
pub mod rules;
mod sarif;
mod summary;
mod terminal;
mod terminal_layout;
mod verification;
mod wording;

pub use answers::answers;
pub use markdown::markdown;
pub use preview::preview;
pub use sarif::sarif;
pub use summary::headline;
pub use terminal::{terminal, terminal_within};
pub use verification::verification;
