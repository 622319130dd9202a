//! The comments on a pull request.

use assize_core::audit::Audit;
use assize_core::markdown::{code, prose};
use assize_core::{Finding, say};

use super::earlier;
use super::findings::{Defect, standing};
use super::markdown::{details, ending, page};

/// The summary: `in_full` are the findings that have no inline comment, and the others get a line each.
///
/// Remarks are folded away under them.
pub fn summary(audit: &Audit, in_full: &[&Finding]) -> String {
    let locale = audit.language;
    let is_in_full = |finding: &Finding| in_full.iter().any(|other| other.fingerprint == finding.fingerprint);
    let line = |finding: &Finding| {
        let (severity, place) = (
            say!(locale, &format!("severity-{}", finding.severity)),
            code(&format!("{}:{}", finding.file, finding.line)),
        );
        let age = earlier::age(audit, finding).map(|age| format!("{age} · ")).unwrap_or_default();
        format!("- **{severity}** {place} {} <sub>{age}{}</sub>\n", prose(&finding.message), finding.fingerprint)
    };
    let defects = audit.findings.iter().filter(|finding| !finding.is_remark());
    let (whole, brief): (Vec<&Finding>, Vec<&Finding>) = defects.partition(|finding| is_in_full(finding));
    let mut findings: String = brief.into_iter().map(line).collect();
    findings.insert_str(0, if findings.is_empty() { "" } else { "\n" });
    findings.extend(whole.into_iter().map(|finding| details(audit, &Defect { finding, echoes: Vec::new() })));
    let hint = (audit.gate.exit_code != 0).then(|| format!("\n<sub>{}</sub>\n", say!(locale, "comment-waive-hint")));
    page(audit, &findings) + &hint.unwrap_or_default()
}

/// The comment on a finding's own lines. The forge shows the code, and adds the suggestion.
pub fn inline(audit: &Audit, finding: &Finding) -> String {
    let locale = audit.language;
    let severity = say!(locale, &format!("severity-{}", finding.severity));
    let help = finding.help.as_ref().map(|help| format!("\n**{}**: {}\n", say!(locale, "label-help"), prose(help)));
    let (rule, message) = (code(&finding.rule), prose(&finding.message));
    format!(
        "**{severity}** · {rule}\n\n{message}\n{}{}",
        help.unwrap_or_default(),
        ending(audit, finding, &[], &standing(audit, finding))
    )
}
