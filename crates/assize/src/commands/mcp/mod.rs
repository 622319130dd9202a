//! `assize mcp`: a Model Context Protocol server on stdin and stdout, which offers Assize's commands as tools.
//!
//! Each tool is a type that implements [`call::Request`], and is listed in [`server`]. Doc comments on the fields of
//! those types are the descriptions that a client sees in the tool's schema.

mod answer;
mod call;
mod context_pack;
mod council;
mod plan;
mod review;
mod search;
mod server;
mod truncate;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use assize_host::Host;
use call::Operator;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use server::Server;

use super::flags::ModelFlags;
use crate::{environment, exit_code};

#[derive(clap::Args)]
#[command(after_help = "--max-cost and --timeout count for each call.")]
pub struct Arguments {
    /// Obey the central policy in DIR, instead of ASSIZE_POLICY
    #[arg(long, alias = "politica", value_name = "DIR")]
    policy: Option<PathBuf>,
    /// The most that a result holds in each form; the default fits Claude Code's 25,000 tokens
    #[arg(long, value_name = "BYTES", default_value_t = 64_000, value_parser = clap::value_parser!(u32).range(8000..))]
    max_result: u32,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(Arguments { policy, max_result, model }: Arguments, mut host: Host) -> anyhow::Result<u8> {
    // The server runs without a deadline. `--timeout` applies to each call.
    let timeout = host.deadline.take().map(|deadline| deadline.saturating_duration_since(Instant::now()));
    host.models = model.settings()?;
    // This fails if `--max-cost` cannot be enforced. Only whoever starts the server can fix that, so it fails at startup.
    host.models.ledger(model.max_cost)?;
    let policy = environment::policy(policy)?;
    let operator = Operator {
        host,
        timeout,
        policy,
        require_model: model.require_model,
        max_cost_usd: model.max_cost,
        max_result_bytes: max_result as usize,
        interim: assize_review::Interim::default(),
    };

    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().context("cannot start")?;
    let result = runtime.block_on(serve(Server { operator }));
    // Dropping the runtime would wait for calls whose answer nobody will read.
    runtime.shutdown_background();
    result?;
    Ok(exit_code::SUCCESS)
}

/// Answers requests until the client closes stdin.
async fn serve(server: Server) -> anyhow::Result<()> {
    match server.serve(rmcp::transport::stdio()).await {
        Ok(session) => session.waiting().await.map(drop).context("the MCP session failed"),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error).context("the MCP client did not open a session"),
    }
}
