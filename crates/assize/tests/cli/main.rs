//! End-to-end tests. They run the real binary in scratch repositories, against scripted models on loopback.
//!
//! Each command has a file or a folder of its name. `cross_command` tests what several commands share, `support` is
//! the test harness, and `records` holds records that earlier releases wrote.
#![allow(clippy::unwrap_used)]

mod completions;
mod council;
mod cross_command;
mod docs;
mod doctor;
mod eval;
mod fix;
mod hook;
mod init;
mod init_tools;
mod learn;
mod log;
mod mcp;
mod pack;
mod pre_commit;
#[path = "../../../assize-forge/tests/forge/real_gitea.rs"]
mod real_gitea;
mod report;
mod review;
mod rules;
mod run;
mod scan;
mod schema;
mod support;
mod verify;
