//! Rules for a terminal.

use assize_core::text::{clip, one_line, printable, printable_line};
use assize_core::{Locale, say};
use assize_workflows::RuleDescription;

use super::terminal::{BOLD, DIM, rows, wrapped};

pub fn list(rules: &[&RuleDescription]) -> String {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    let line = |rule: &&RuleDescription| {
        let message = printable_line(&clip(&one_line(&rule.message), 80));
        format!("{BOLD}{:width$}{BOLD:#}  {:7}  {DIM}{message}{DIM:#}\n", printable_line(&rule.id), rule.severity)
    };
    rules.iter().map(line).collect()
}

pub fn explain(rule: &RuleDescription, locale: Locale) -> String {
    let mut facts = vec![(say!(locale, "rule-severity"), say!(locale, &format!("severity-{}", rule.severity)))];
    facts.extend((!rule.languages.is_empty()).then(|| (say!(locale, "rule-languages"), rule.languages.join(", "))));
    facts.extend(rule.cwe.map(|cwe| ("CWE".to_owned(), format!("https://cwe.mitre.org/data/definitions/{cwe}.html"))));
    facts.extend(rule.fix.clone().map(|fix| (say!(locale, "rule-fix"), fix)));
    let mut text =
        format!("{BOLD}{}{BOLD:#}\n{}\n{}", printable_line(&rule.id), wrapped(&rule.message, "", ""), rows(&facts));
    for (heading, examples) in [("rule-fires-on", &rule.fires_on), ("rule-silent-on", &rule.silent_on)] {
        if !examples.is_empty() {
            let examples: Vec<String> =
                examples.iter().map(|example| textwrap::indent(example.trim_end(), "    ")).collect();
            text.push_str(&format!("\n{BOLD}{}{BOLD:#}\n{}\n", say!(locale, heading), printable(&examples.join("\n"))));
        }
    }
    text
}
