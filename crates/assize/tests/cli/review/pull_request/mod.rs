//! `assize review --pr`.

mod lifecycle;
mod publishing;
mod replies_and_state;
