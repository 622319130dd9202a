//! `assize rules`: lists the rules, or explains one.

use anyhow::bail;
use assize_core::named;
use assize_host::Host;

use super::flags::TextOrJson;
use crate::{exit_code, output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule to explain, or the start of the ids to list, such as `secret/`
    id: Option<String>,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn run(Arguments { id, format }: Arguments, host: &Host) -> anyhow::Result<u8> {
    let (rules, locale) = assize_workflows::rules(host)?;
    let query = id.unwrap_or_default().to_lowercase();
    let exact = rules.iter().find(|rule| rule.id.to_lowercase() == query);
    let prefix = query.trim_end_matches('*');
    let matching: Vec<_> = match exact {
        Some(rule) => vec![rule],
        None => rules.iter().filter(|rule| rule.id.to_lowercase().starts_with(prefix)).collect(),
    };
    if matching.is_empty() {
        let ids: Vec<&str> = rules.iter().map(|rule| rule.id.as_str()).collect();
        bail!(named::unknown("rule", &query, &ids));
    }
    let text = match (format, exact) {
        (TextOrJson::Json, _) => output::json(&matching)?,
        (TextOrJson::Text, Some(rule)) => render::rules::explain(rule, locale),
        (TextOrJson::Text, None) => render::rules::list(&matching),
    };
    output::print(&text)?;
    Ok(exit_code::SUCCESS)
}
