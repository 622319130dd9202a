//! The command line, and the dispatch to each subcommand.
//!
//! Each subcommand has a module with its flags (`Arguments`) and a `run` function that returns the exit code. An error
//! from `run` means that the command was refused: `main` prints the error and exits with 2.
//!
//! Doc comments on types that derive a clap trait are the text of `--help`.

mod change;
mod council;
mod delivery;
mod doctor;
mod eval;
mod fix;
mod flags;
mod hook;
mod index;
mod init;
mod learn;
mod log;
mod mcp;
mod pack;
mod pre_commit;
mod pull;
mod report;
mod review;
mod rules;
mod run;
mod scan;
mod search;
mod verify;

use assize_host::Host;

use crate::global_flags::GlobalFlags;
use crate::{exit_code, output};

/// A gate for code changes and agents' plans: what was not checked never passes.
#[derive(clap::Parser)]
#[command(version, after_help = exit_code::HELP, max_term_width = 110)]
pub struct Cli {
    #[command(flatten)]
    pub global: GlobalFlags,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Review a change, and decide whether it passes
    Review(Box<review::Arguments>),
    /// Check whole files, or a whole tree, with the scanners alone
    Scan(scan::Arguments),
    /// Have a board with a contrarian decide a question: GO, PIVOT or NO_GO
    Council(Box<council::Arguments>),
    /// Have a board judge a plan, and run it only after a GO
    Run(Box<run::Arguments>),
    /// Answer a coding agent's hook: review its work when it stops, and hold back irreversible commands
    Hook(hook::Arguments),
    /// List the reviews, councils and missions that were kept
    Log(log::Arguments),
    /// Pack files into eight sealed layers, under a budget of tokens
    ContextPack(Box<pack::Arguments>),
    /// Build or refresh an offline index
    Index(index::Arguments),
    /// Search an index
    Search(search::Arguments),
    /// Serve review, context packs, search, the council and the judging of plans to an agent, over MCP on stdio
    Mcp(mcp::Arguments),
    /// Turn a saved record into one self-contained HTML page
    Report(report::Arguments),
    /// Check that a saved record is what it claims to be, or that an attestation proves a commit
    Verify(verify::Arguments),
    /// Score a model on labelled changes: precision, recall, false blocks and cost
    Eval(eval::Arguments),
    /// Print an audit's suggested fixes as a patch for `git apply`
    Fix(fix::Arguments),
    /// Draft lessons from past reviews, and print those that a board approves as a patch
    Learn(Box<learn::Arguments>),
    /// Check git, the configuration, the scanners and, with one call, the model
    Doctor(doctor::Arguments),
    /// Write a configuration and a CI file for this repository, or an agent's hooks
    Init(init::Arguments),
    /// The hook for pre-commit: review what is staged, its range of commits, or the files that it names
    PreCommit(pre_commit::Arguments),
    /// List the rules, or explain one
    Rules(rules::Arguments),
    /// Print the JSON Schema of the configuration file, for editors
    Schema,
    /// Print the completion script for a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// Runs the command, and returns its exit code.
    pub fn run(self, host: Host, global: &GlobalFlags) -> anyhow::Result<u8> {
        match self {
            Self::Review(arguments) => {
                review::run(*arguments, host, global.repo.as_deref().and_then(assize_core::subject::repository_name))
            }
            Self::Scan(arguments) => scan::run(arguments, host),
            Self::Council(arguments) => council::run(*arguments, host),
            Self::Run(arguments) => run::run(*arguments, host),
            Self::Hook(arguments) => hook::run(arguments, host),
            Self::Log(arguments) => log::run(arguments, &host),
            Self::ContextPack(arguments) => pack::run(*arguments, host, global.quiet),
            Self::Index(arguments) => index::run(arguments, host),
            Self::Search(arguments) => search::run(arguments, host),
            Self::Mcp(arguments) => mcp::run(arguments, host),
            Self::Report(arguments) => report::run(arguments, &host),
            Self::Verify(arguments) => verify::run(arguments, host),
            Self::Eval(arguments) => eval::run(arguments, host),
            Self::Fix(arguments) => fix::run(arguments, &host),
            Self::Learn(arguments) => learn::run(*arguments, host),
            Self::Doctor(arguments) => doctor::run(arguments, host),
            Self::Init(arguments) => init::run(arguments, &host),
            Self::PreCommit(arguments) => pre_commit::run(arguments, host),
            Self::Rules(arguments) => rules::run(arguments, &host),
            Self::Schema => print_schema(),
            Self::Completions { shell } => print_completions(shell),
        }
    }

    pub fn is_hook(&self) -> bool {
        matches!(self, Self::Hook(_))
    }

    /// Whether the command prints a report about the project, which a review should skip if it lands in the work tree.
    ///
    /// A patch, a schema or a script is not a report, because the user may mean to commit it.
    pub fn prints_a_report(&self) -> bool {
        !matches!(self, Self::Fix(_) | Self::Learn(_) | Self::Schema | Self::Completions { .. } | Self::Hook(_))
    }
}

fn print_schema() -> anyhow::Result<u8> {
    output::print(&output::json(&assize_config::schema())?)?;
    Ok(exit_code::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut <Cli as clap::CommandFactory>::command(), "assize", &mut script);
    output::print(&assize_core::text::decode(&script))?;
    Ok(exit_code::SUCCESS)
}
