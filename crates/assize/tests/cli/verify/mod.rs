//! `assize verify`. The tests for councils, missions and packs are in the folders of those commands.

mod attestations;
mod review_records;
mod scanners;
