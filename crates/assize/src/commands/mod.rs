//! The subcommands. Each owns its flags and returns its exit code.

mod change;
mod review;
mod rules;

use assize_engine::Host;

use crate::output;

#[derive(Clone, Copy, clap::ValueEnum)]
enum TextOrJson {
    Text,
    Json,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Review a change, and decide whether it passes
    Review(Box<review::Arguments>),
    /// List the rules, or explain one
    Rules(rules::Arguments),
    /// Print the JSON Schema of the configuration file, for editors
    Schema,
}

impl Command {
    /// An error is a refusal: exit 2.
    pub fn run(self, host: Host) -> anyhow::Result<u8> {
        match self {
            Self::Review(arguments) => review::run(*arguments, host),
            Self::Rules(arguments) => rules::run(arguments, &host),
            Self::Schema => output::print(&output::json(&assize_engine::config::schema())?).map(|()| 0),
        }
    }
}
