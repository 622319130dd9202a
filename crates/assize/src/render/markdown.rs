//! A review as Markdown, for a comment or a job summary.

use assize_core::audit::Audit;
use assize_core::gate::Decision;
use assize_core::markdown::{block, code, prose};
use assize_core::{Finding, say};

use super::earlier;
use super::findings::{self, Defect};
use super::words::{self, Section};

pub fn markdown(audit: &Audit) -> String {
    page(audit, &findings::defects(audit).iter().map(|defect| details(audit, defect)).collect::<String>())
}

/// The review around `defects`, which are Markdown already.
pub(super) fn page(audit: &Audit, defects: &str) -> String {
    let mark = match audit.gate.decision {
        Decision::Pass => '✅',
        Decision::Inconclusive => '❔',
        Decision::Waived => '❕',
        Decision::Blocked => '❌',
    };
    let subject = words::change(audit).into_iter().chain(earlier::progress(audit));
    let mut body: String = subject.map(|line| format!("\n{}\n", prose(&line))).collect();
    // What was not checked comes first, so that a comment that is cut to a size limit still has it.
    body.push_str(&section(&words::unchecked(audit)));
    body.push_str(defects);
    body.push_str(&section(&earlier::fixed(audit)));
    body.push_str(&folded(&findings::remarks(audit)));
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
    if items.is_empty() { String::new() } else { format!("\n### {heading}\n\n{}", list(items)) }
}

/// A section that stays closed until its reader opens it.
fn folded((heading, items): &Section) -> String {
    match items.is_empty() {
        true => String::new(),
        false => format!("\n<details>\n<summary>{heading}</summary>\n\n{}\n</details>\n", list(items)),
    }
}

fn list(items: &[String]) -> String {
    items.iter().map(|item| format!("- {}\n", prose(item))).collect()
}

pub(super) fn details(audit: &Audit, Defect { finding, echoes }: &Defect<'_>) -> String {
    let locale = audit.language;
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
    text + &ending(audit, finding, echoes, &findings::dated_standing(audit, finding))
}

/// A finding's notes, and how it stands.
pub(super) fn ending(audit: &Audit, finding: &Finding, echoes: &[&Finding], standing: &str) -> String {
    let note = |(label, text): (String, String)| format!("\n**{label}**: {}\n", prose(&text));
    let notes: String = findings::notes(audit, finding, echoes).into_iter().map(note).collect();
    format!("{notes}\n<sub>{}</sub>\n", prose(standing))
}
