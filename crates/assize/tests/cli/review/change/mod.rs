//! Which change is reviewed, and how each kind of file in it is treated.

mod commit_history;
mod false_positives;
mod file_types;
mod inner_work;
mod paths;
mod planted_findings;
mod selection;
