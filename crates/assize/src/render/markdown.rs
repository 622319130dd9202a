//! A review as Markdown, for a comment or a job summary.

use assize_core::audit::FullAudit;
use assize_core::gate::Decision;
use assize_core::markdown::{block, code, prose};
use assize_core::{Locale, say};

use super::words::{self, Defect, Section};

pub fn markdown(audit: &FullAudit) -> String {
    page(audit, &words::defects(audit).iter().map(|defect| details(defect, audit.language)).collect::<String>())
}

/// The review around `findings`, which are Markdown already.
pub(super) fn page(audit: &FullAudit, findings: &str) -> String {
    let mark = match audit.gate.decision {
        Decision::Pass => '✅',
        Decision::Inconclusive => '❔',
        Decision::Waived => '❕',
        Decision::Blocked => '❌',
    };
    let mut body = words::change(audit).map_or_else(String::new, |change| format!("\n{}\n", prose(&change)));
    // What was not checked comes first, so that a comment that is cut to a size limit still has it.
    body.push_str(&section(&words::unchecked(audit)));
    body.push_str(findings);
    body.extend(words::advice(audit).iter().map(section));
    body.push_str(&section(&(
        say!(audit.language, "heading-notes"),
        audit.notes.iter().map(ToString::to_string).collect(),
    )));
    body.extend(audit.council.iter().map(|council| format!("\n#{}", super::council::markdown(council))));
    body.push_str("\n---\n\n");
    body.extend(words::facts(audit).iter().map(|(label, value)| format!("- **{label}**: {}\n", prose(value))));
    // The headline is all our own words, and its reason codes should be found as they are written.
    format!("## {mark} {}\n{}", words::headline(audit), words::without_clean_claim(&body))
}

pub(super) fn section((heading, items): &Section) -> String {
    let lines: String = items.iter().map(|item| format!("- {}\n", prose(item))).collect();
    if items.is_empty() { lines } else { format!("\n### {heading}\n\n{lines}") }
}

pub(super) fn details(Defect { finding, echoes }: &Defect<'_>, locale: Locale) -> String {
    let severity = say!(locale, &format!("severity-{}", finding.severity));
    let place = code(&format!("{}:{}", finding.file, finding.line));
    let mut text = format!("\n#### {severity} · {place} · {}\n\n{}\n", code(&finding.rule), prose(&finding.message));
    if let Some(excerpt) = &finding.excerpt {
        let numbered =
            (excerpt.start_line..).zip(excerpt.text.lines()).map(|(number, line)| format!("{number} | {line}\n"));
        text.push_str(&format!("\n{}", block("", &numbered.collect::<String>())));
    }
    if let Some(help) = &finding.help {
        text.push_str(&format!("\n**{}**: {}\n", say!(locale, "label-help"), prose(help)));
    }
    if let Some(fix) = &finding.fix {
        let added: String = fix.lines().map(|line| format!("+{line}\n")).collect();
        text.push_str(&format!("\n**{}**:\n\n{}", say!(locale, "label-fix"), block("diff", &added)));
    }
    for echo in echoes {
        text.push_str(&format!("\n**{}**: {}\n", say!(locale, "label-also"), prose(&words::echo(echo, locale))));
    }
    text + &format!("\n<sub>{}</sub>\n", prose(&words::standing(finding, locale)))
}
