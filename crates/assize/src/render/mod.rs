//! Views of a record. They add nothing to it and decide nothing.

mod answers;
pub mod ci;
pub mod comments;
pub mod council;
mod earlier;
pub mod eval;
mod findings;
pub mod html;
pub mod log;
mod markdown;
pub mod mission;
pub mod pack;
mod preview;
pub mod rules;
mod sarif;
mod terminal;
mod verification;
mod words;

pub use answers::answers;
pub use markdown::markdown;
pub use preview::preview;
pub use sarif::sarif;
pub use terminal::{terminal, wrapped};
pub use verification::verification;
pub use words::{change, headline};
