//! `assize hook`: answers the hooks of a coding agent, in that agent's protocol.

mod agent;
mod payload;
mod pre_tool;
mod session;
mod settings;
mod stop;
mod work;

pub(super) use agent::Agent;
use assize_host::Host;
use payload::Payload;
pub(super) use settings::install;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    event: Event,
}

#[derive(clap::Subcommand)]
enum Event {
    /// Review the agent's work when it wants to finish, and send it back if that does not pass
    Stop(Box<stop::Arguments>),
    /// Hold back a shell command that cannot be undone
    PreTool {
        /// Whose protocol to speak
        #[arg(long, value_enum, ignore_case = true)]
        agent: Agent,
    },
}

pub fn run(Arguments { event }: Arguments, host: Host) -> anyhow::Result<u8> {
    match event {
        Event::Stop(arguments) => stop::run(*arguments, Payload::read(), host),
        Event::PreTool { agent } => pre_tool::run(agent, &Payload::read()?, host),
    }
}
