//! Views of a record. They add nothing to it and decide nothing.

mod escape;
mod markdown;
pub mod rules;
mod sarif;
mod terminal;
mod words;

pub use markdown::markdown;
pub use sarif::sarif;
pub use terminal::terminal;
