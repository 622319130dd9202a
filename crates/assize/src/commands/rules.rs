//! `assize rules`.

use anyhow::bail;
use assize_core::named;
use assize_host::Host;

use super::TextOrJson;
use crate::{output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule to explain, or the start of the ids to list, such as `secret/`
    id: Option<String>,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn run(Arguments { id, format }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let (all, locale) = assize_workflows::rules(host)?;
    let asked = id.unwrap_or_default().to_lowercase();
    let exact = all.iter().find(|rule| rule.id.to_lowercase() == asked);
    let chosen: Vec<_> = match exact {
        Some(rule) => vec![rule],
        None => all.iter().filter(|rule| rule.id.to_lowercase().starts_with(asked.trim_end_matches('*'))).collect(),
    };
    if chosen.is_empty() {
        bail!(named::unknown("rule", &asked, &all.iter().map(|rule| rule.id.as_str()).collect::<Vec<_>>()));
    }
    output::print(&match (format, exact) {
        (TextOrJson::Json, _) => output::json(&chosen)?,
        (TextOrJson::Text, Some(rule)) => render::rules::explain(rule, locale),
        (TextOrJson::Text, None) => render::rules::list(&chosen),
    })?;
    Ok(0)
}
