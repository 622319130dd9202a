//! `assize eval`.

mod mining;
mod scoring;
