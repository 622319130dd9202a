//! Assize's access to the operating system and the network: child processes, files, threads, HTTP and retries.
//!
//! Every child process and scratch folder is registered when it is created. When a signal or a timeout stops Assize,
//! [`shut_down`] kills those processes and removes those folders.

mod child;
mod files;
pub mod http;
pub mod own_files;
pub mod parallel;
mod registry;
pub mod retry;
mod run;
mod scratch;
mod tee;

pub use child::{Child, spawn, withhold_variables};
pub use files::{
    check_writable, create_private_folder, is_draft, is_executable, make_private, read_at_most, regular_file_at,
    write_atomically, write_private,
};
pub use registry::shut_down;
pub use run::{Limits, Output, RunError, run, run_with_whole_stderr};
pub use scratch::{Scratch, create_folders, in_temp_folder, is_out_of_space, remove_abandoned, remove_tree};
pub use tee::{Sink, TeeOutput, tee};
