//! `assize report`.

mod many_records;
mod one_record;
