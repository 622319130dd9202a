//! `assize run`.

mod checks_and_attempts;
mod missions;
mod validation;
