//! Renders the output of `assize rules` for a terminal.

use assize_core::text::{clip, one_line, printable, printable_line};
use assize_core::{Locale, say};
use assize_workflows::RuleDescription;

use super::terminal_layout::{BOLD, DIM, table, wrapped};
use super::wording::{Row, severity_name};

const MAX_LISTED_MESSAGE_BYTES: usize = 80;

/// Lists the id, the severity and the start of the message of each rule.
pub fn list(rules: &[&RuleDescription]) -> String {
    let id_width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    let mut text = String::new();
    for rule in rules {
        let id = printable_line(&rule.id);
        let message = printable_line(&clip(&one_line(&rule.message), MAX_LISTED_MESSAGE_BYTES));
        text.push_str(&format!("{BOLD}{id:id_width$}{BOLD:#}  {:7}  {DIM}{message}{DIM:#}\n", rule.severity));
    }
    text
}

/// Describes one rule in full, with examples of code that it does and does not report.
pub fn explain(rule: &RuleDescription, locale: Locale) -> String {
    let id = printable_line(&rule.id);
    let mut text = format!("{BOLD}{id}{BOLD:#}\n{}\n{}", wrapped(&rule.message, "", ""), table(&rows(rule, locale)));
    for (heading, examples) in [("rule-fires-on", &rule.fires_on), ("rule-silent-on", &rule.silent_on)] {
        if !examples.is_empty() {
            let examples: Vec<String> =
                examples.iter().map(|example| textwrap::indent(example.trim_end(), "    ")).collect();
            text.push_str(&format!("\n{BOLD}{}{BOLD:#}\n{}\n", say!(locale, heading), printable(&examples.join("\n"))));
        }
    }
    text
}

fn rows(rule: &RuleDescription, locale: Locale) -> Vec<Row> {
    let mut rows = vec![(say!(locale, "rule-severity"), severity_name(rule.severity, locale))];
    if !rule.languages.is_empty() {
        rows.push((say!(locale, "rule-languages"), rule.languages.join(", ")));
    }
    if let Some(cwe) = rule.cwe {
        rows.push(("CWE".to_owned(), format!("https://cwe.mitre.org/data/definitions/{cwe}.html")));
    }
    if let Some(fix) = &rule.fix {
        rows.push((say!(locale, "rule-fix"), fix.clone()));
    }
    rows
}
