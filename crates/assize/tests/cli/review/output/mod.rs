//! What a review prints.

mod ci_formats;
mod formats;
mod remarks;
mod secrets;
