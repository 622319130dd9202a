//! Views of a record. They add nothing to it and decide nothing.

pub mod council;
mod markdown;
pub mod mission;
pub mod pack;
pub mod rules;
mod sarif;
mod terminal;
mod verification;
mod words;

pub use markdown::markdown;
pub use sarif::sarif;
pub use terminal::terminal;
pub use verification::verification;
