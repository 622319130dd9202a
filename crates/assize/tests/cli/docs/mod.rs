//! Checks that the pages in `docs/` agree with the program.

mod generated_tables;
mod tutorial;
