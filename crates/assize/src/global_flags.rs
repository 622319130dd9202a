//! The flags that every command accepts.

use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(next_help_heading = "Every command")]
pub struct GlobalFlags {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub dir: Vec<PathBuf>,
    /// The repository's name, instead of the CI's or origin's: for a policy, the record and the forge
    #[arg(long, value_name = "OWNER/NAME", global = true, value_parser = parse_repository)]
    pub repo: Option<String>,
    /// Stop after SECONDS, as inconclusive
    #[arg(long, value_name = "SECONDS", global = true, value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    /// Print only the result, warnings and errors
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 && seconds <= f64::from(u32::MAX) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a number of seconds above 0"),
    }
}

fn parse_repository(text: &str) -> Result<String, &'static str> {
    assize_core::subject::repository_name(text).ok_or("the repository is malformed; pass --repo OWNER/NAME")?;
    // An address is kept as it is, because its path may hold more than the name.
    Ok(text.to_owned())
}
