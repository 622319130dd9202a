//! What the prompt of a review contains.

mod batches;
mod bulk_content;
mod definitions;
mod lockfiles;
mod related_code;
mod well_chosen;
