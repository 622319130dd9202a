//! Where the record of a review or a scan goes, and in which forms.

use std::path::PathBuf;

use assize_core::audit::FullAudit;
use assize_core::text::clip;
use assize_engine::Host;
use assize_engine::attestation::{SigningKey, attest};

use crate::{environment, output, render};

/// GitHub drops a job summary above 1 MiB.
const MAX_JOB_SUMMARY_BYTES: usize = 1_000_000;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// The audit record alone
    Json,
    Markdown,
    Sarif,
    /// Text, with annotations and the job summary for GitHub Actions
    Github,
    /// A Code Quality report for GitLab CI
    Gitlab,
}

#[derive(clap::Args)]
pub struct OutputFlags {
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text", help_heading = "Output")]
    format: Format,
    /// Write the audit record to FILE
    #[arg(long, alias = "auditoria", value_name = "FILE", help_heading = "Output")]
    audit: Option<PathBuf>,
    /// Write SARIF 2.1.0 to FILE
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    sarif: Option<PathBuf>,
}

impl OutputFlags {
    pub fn is_json(&self) -> bool {
        matches!(self.format, Format::Json)
    }

    /// Fails now if a file could not be written later.
    pub fn check_places(&self) -> anyhow::Result<()> {
        output::check_place(self.audit.as_deref())?;
        output::check_place(self.sarif.as_deref())
    }

    /// Tries every delivery, whatever becomes of the others.
    pub fn deliver(&self, audit: &FullAudit) -> [anyhow::Result<()>; 3] {
        [
            output::save(self.audit.as_deref(), || output::json(audit)),
            output::save(self.sarif.as_deref(), || output::json(&render::sarif(audit))),
            show(audit, self.format),
        ]
    }
}

/// An attestation that is due.
pub struct Proof {
    path: PathBuf,
    key: SigningKey,
}

impl Proof {
    /// Fails now if it could not be signed or written later.
    pub fn prepare(path: PathBuf, others: &OutputFlags) -> anyhow::Result<Self> {
        let is_taken = [&others.audit, &others.sarif].into_iter().flatten().any(|other| *other == path);
        anyhow::ensure!(!is_taken, "{}: give --attest a file of its own", path.display());
        output::check_place(Some(&path))?;
        Ok(Self { path, key: environment::signing_key()? })
    }

    pub fn write(&self, host: &Host, audit: &FullAudit, exit_code: u8) -> anyhow::Result<()> {
        output::save(Some(&self.path), || {
            Ok(attest(host, &self.key, audit, output::json(audit)?.as_bytes(), exit_code)?)
        })
    }
}

fn show(audit: &FullAudit, format: Format) -> anyhow::Result<()> {
    output::print(&match format {
        Format::Text => render::terminal(audit),
        Format::Json => output::json(audit)?,
        Format::Markdown => render::markdown(audit),
        Format::Sarif => output::json(&render::sarif(audit))?,
        Format::Github => render::terminal(audit) + &render::ci::annotations(audit),
        Format::Gitlab => {
            output::aside(&render::terminal(audit));
            output::json(&render::ci::code_quality(audit))?
        }
    })?;
    match environment::variable("GITHUB_STEP_SUMMARY")
        .filter(|path| matches!(format, Format::Github) && !path.is_empty())
    {
        Some(path) => output::append(path.as_ref(), &clip(&render::markdown(audit), MAX_JOB_SUMMARY_BYTES)),
        None => Ok(()),
    }
}
