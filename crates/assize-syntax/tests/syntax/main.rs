#![allow(clippy::unwrap_used)]

mod languages;
mod recovery;
mod scripts;
mod text;
