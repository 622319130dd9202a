//! The subcommands. Each owns its flags and returns its exit code.

mod change;
mod council;
mod eval;
mod flags;
mod pack;
mod review;
mod rules;
mod run;
mod search;
mod verify;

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
    /// Have a board with a contrarian decide a question: GO, PIVOT or NO_GO
    Council(Box<council::Arguments>),
    /// Have a board judge a plan, and run it only after a GO
    Run(Box<run::Arguments>),
    /// Pack files into eight sealed layers, under a budget of tokens
    ContextPack(Box<pack::Arguments>),
    /// Build or refresh an offline index
    Index(search::IndexArguments),
    /// Search an index
    Search(search::SearchArguments),
    /// Check that a saved record is what it claims to be
    Verify(verify::Arguments),
    /// Score a model on labelled changes: precision, recall, false blocks and cost
    Eval(eval::Arguments),
    /// List the rules, or explain one
    Rules(rules::Arguments),
    /// Print the JSON Schema of the configuration file, for editors
    Schema,
}

impl Command {
    /// An error is a refusal: exit 2.
    pub fn run(self, host: Host, quiet: bool) -> anyhow::Result<u8> {
        match self {
            Self::Review(arguments) => review::run(*arguments, host),
            Self::Council(arguments) => council::run(*arguments, host),
            Self::Run(arguments) => run::run(*arguments, host),
            Self::ContextPack(arguments) => pack::run(*arguments, host, quiet),
            Self::Index(arguments) => search::index(arguments, host),
            Self::Search(arguments) => search::search(arguments, host),
            Self::Verify(arguments) => verify::run(arguments, host),
            Self::Eval(arguments) => eval::run(arguments, host),
            Self::Rules(arguments) => rules::run(arguments, &host),
            Self::Schema => output::print(&output::json(&assize_engine::config::schema())?).map(|()| 0),
        }
    }
}
