//! Tests of behaviour that several commands share.

mod chaos;
mod old_records;
mod output_files;
mod real_model;
mod secret_leaks;
mod snapshots;
