//! The subcommands. Each owns its flags and returns its exit code.

mod change;
mod review;

use assize_engine::Host;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Review a change, and decide whether it passes
    Review(Box<review::Arguments>),
}

impl Command {
    /// An error is a refusal: exit 2.
    pub fn run(self, host: Host) -> anyhow::Result<u8> {
        match self {
            Self::Review(arguments) => review::run(*arguments, host),
        }
    }
}
