//! Runs the code of a change in a scratch folder, with no network, no keys and no way to write outside.
//!
//! Start reading at `sandbox.rs`. `view/` works out what a command may read, and `linux/` has the kernel enforce that.
//! On other systems the operator's wrapper command has to.

mod error;
#[cfg_attr(not(target_os = "linux"), path = "not_linux.rs")]
mod linux;
mod plan;
mod sandbox;
mod settings;
mod view;
mod wrapper;

pub use assize_system::Output;
pub use error::Error;
pub use linux::run_stage;
pub use sandbox::{Confinement, Limits, Sandbox};
pub use settings::Settings;
pub use view::{Project, find_program};
