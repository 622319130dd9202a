//! The flags that several commands share.
//!
//! Some flags, here and in the commands, have a hidden Portuguese alias, such as `--modelo` for `--model`.

use std::path::PathBuf;

use crate::environment;

// The values of `--format` for a command that has no other formats.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The model")]
pub struct ModelFlags {
    /// The model's name, instead of ASSIZE_MODEL
    #[arg(long, alias = "modelo", value_name = "NAME")]
    model: Option<String>,
    /// Without a model, be inconclusive instead of using scanners or rules alone
    #[arg(long)]
    pub require_model: bool,
    /// Spend at most USD; needs ASSIZE_PRICE_INPUT and ASSIZE_PRICE_OUTPUT
    #[arg(long, alias = "limite", value_name = "USD")]
    pub max_cost: Option<f64>,
}

impl ModelFlags {
    /// Reads the model settings from the environment, and applies `--model`.
    pub fn settings(&self) -> anyhow::Result<assize_model::Settings> {
        environment::models(self.model.as_deref())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "The model")]
pub struct NoModel {
    /// Use the scanners alone, whatever model is configured; a policy that requires one still holds
    #[arg(long, conflicts_with_all = ["model", "require_model", "max_cost"])]
    pub no_model: bool,
}

impl NoModel {
    /// Returns the model settings. With `--no-model` the environment is not read, so invalid settings cause no error.
    pub fn settings(&self, model: &ModelFlags) -> anyhow::Result<assize_model::Settings> {
        if self.no_model { Ok(assize_model::Settings::default()) } else { model.settings() }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "The gate")]
pub struct GateFlags {
    /// Use FILE instead of the configuration committed on the base
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Obey the central policy in DIR, instead of ASSIZE_POLICY
    #[arg(long, alias = "politica", value_name = "DIR")]
    policy: Option<PathBuf>,
}

impl GateFlags {
    /// Returns the folder of the central policy, from `--policy` or `ASSIZE_POLICY`.
    pub fn policy(&self) -> anyhow::Result<Option<PathBuf>> {
        environment::policy(self.policy.clone())
    }
}
