//! Puts the first prompt of a conversation together.

use assize_config::Profile;
use assize_conversation::FirstPrompt;
use assize_conversation::tools::Toolbox;
use assize_core::pack::{Attachment, Pack};
use assize_core::text::estimate_tokens;
use assize_core::{Finding, Redacted};

use super::evidence::EvidencePacker;
use super::parts::{Part, files_of};
use super::{instructions, packages, question, system, versions};
use crate::load::{LoadedChange, Settings};
use crate::notes::Notes;

/// Makes the prompts about one change.
pub(crate) struct PromptBuilder<'a> {
    pub(crate) change: &'a LoadedChange,
    pub(crate) settings: &'a Settings,
    packer: EvidencePacker<'a>,
    /// Asks about the earlier findings whose code has changed. Every batch gets it, since the code may be anywhere now.
    earlier_findings: Redacted,
}

/// What the prompts of one reading have in common, whichever batch they are about.
pub(crate) struct PromptTemplate<'a> {
    /// Names the conversation in the record: `tools`, `plain` or `profile NAME`.
    name: String,
    pub(crate) toolbox: Toolbox,
    system: Redacted,
    /// The most tokens in a whole prompt.
    budget: u64,
    /// The tokens that are left for a batch and its context.
    pub(crate) pack_tokens: u64,
    scanner_findings: Vec<&'a Finding>,
}

impl<'a> PromptBuilder<'a> {
    /// `background` is what the model is told besides the change, such as a pull request's description.
    pub(crate) fn new(
        change: &'a LoadedChange,
        settings: &'a Settings,
        background: &[Attachment],
        changed_findings: &[&Finding],
        notes: &'a Notes,
    ) -> Self {
        let mut background = background.to_vec();
        // In a replay the background has this list already, because a record keeps no lockfile's text.
        if let Some(list) = packages::added_and_upgraded(&change.workspace)
            && !background.iter().any(|given| given.name == list.name)
        {
            background.push(list);
        }
        if !background.iter().any(|given| given.name == versions::NAME) {
            background.extend(versions::table(&change.workspace, change.workspace.files_to_review()));
        }
        Self {
            change,
            settings,
            packer: EvidencePacker::new(change, background, settings.locale(), notes),
            earlier_findings: question::about_earlier_findings(changed_findings),
        }
    }

    /// All that the model is told besides the change.
    pub(crate) fn background(&self) -> &[Attachment] {
        &self.packer.background
    }

    /// The template for the general review or for a `profile`, in prompts of at most `budget` tokens.
    pub(crate) fn template(
        &self,
        profile: Option<&Profile>,
        toolbox: Toolbox,
        scanner_findings: Vec<&'a Finding>,
        budget: u64,
    ) -> PromptTemplate<'a> {
        let system = system::write(self.settings, self.change, &toolbox, profile, budget);
        let fixed_bytes = system.len()
            + self.earlier_findings.len()
            + instructions::max_bytes_of_folders(self.settings, budget)
            + question::HEADING_BYTES;
        let fixed_tokens = estimate_tokens(fixed_bytes) + toolbox.declaration_tokens();
        let name = match profile {
            Some(profile) => format!("profile {}", profile.name),
            None if toolbox.specs().is_empty() => "plain".to_owned(),
            None => "tools".to_owned(),
        };
        PromptTemplate {
            name,
            toolbox,
            system,
            budget,
            pack_tokens: budget.saturating_sub(fixed_tokens),
            scanner_findings,
        }
    }

    /// The prompt about the batch `id`, and the pack that it was made from. None if the diffs exceed `max_tokens`.
    pub(crate) fn prompt(
        &self,
        template: &PromptTemplate<'_>,
        id: &str,
        parts: &[Part<'_>],
        max_tokens: u64,
    ) -> Option<(FirstPrompt, Pack)> {
        let workspace = &self.change.workspace;
        let pack = self.packer.pack(parts, &template.scanner_findings, template.pack_tokens.min(max_tokens))?;
        let mut question = question::about_pack(&pack, workspace);
        question.push(&self.earlier_findings);

        let of_folders = instructions::of_folders(self.settings, workspace, &files_of(parts), template.budget);
        let mut system = template.system.clone();
        system.push(&Redacted::instructions(&of_folders));

        let id = format!("batch {id} ({})", template.name);
        Some((FirstPrompt { id, toolbox: template.toolbox.clone(), system, question }, pack))
    }
}
