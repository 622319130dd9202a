//! Child processes and scratch files that never outlive Assize.
//!
//! Everything made here is registered, so that [`shut_down`] can end it when a signal or a time limit stops the program.

mod child;
mod files;
mod registry;
mod run;

pub use child::{Child, spawn};
pub use files::{Scratch, check_writable, create_folders, write_whole};
pub use registry::shut_down;
pub use run::{Limits, Output, RunError, run};
