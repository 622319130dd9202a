#![allow(clippy::unwrap_used)]

mod languages;
mod text;
