//! Child processes and scratch files that never outlive Assize.
//!
//! Everything made here is registered, so that [`shut_down`] can end it when a signal or a time limit stops the program.

mod child;
mod files;
pub mod own_files;
pub mod parallel;
mod registry;
mod run;
mod scratch;
mod tee;

pub use child::{Child, spawn, withhold};
pub use files::{
    check_writable, close_to_others, create_private_folder, is_draft, read_at_most, regular_file_at, write_private,
    write_whole,
};
pub use registry::shut_down;
pub use run::{Limits, Output, RunError, run};
pub use scratch::{Scratch, create_folders, remove_abandoned};
pub use tee::{Sink, Teed, tee};
