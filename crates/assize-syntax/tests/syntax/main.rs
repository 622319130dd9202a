#![allow(clippy::unwrap_used)]

mod languages;
mod scripts;
mod text;
