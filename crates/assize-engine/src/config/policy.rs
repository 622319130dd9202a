//! A central policy, laid over the repository's configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use assize_core::audit::PolicyRecord;
use assize_core::{sha256_hex, yaml};
use serde::de::IgnoredAny;

use super::load::{Document, Layer};
use super::{Config, Source, real_path as real};
use crate::Refusal;

pub(super) struct Policy {
    pub(super) layer: Layer<'static>,
    pub(super) declared: BTreeSet<String>,
    config: Config,
    folder: String,
}

/// The top-level keys that a configuration file sets.
fn declared_in(document: &Document) -> Result<BTreeSet<String>, Refusal> {
    let sections: Option<BTreeMap<String, IgnoredAny>> = yaml::parse(&document.name, &document.content)?;
    Ok(sections.unwrap_or_default().into_keys().collect())
}

impl Policy {
    pub(super) fn read(folder: &Path, work_tree: Option<&Path>) -> Result<Self, Refusal> {
        let shown = folder.display().to_string();

        real(folder)?;
        let source = Source::Policy(folder.to_owned());
        let document = Document::find(&source)?;
        let document =
            document.ok_or_else(|| Refusal::Usage(format!("the policy folder {shown} holds no .assize/config.yml")))?;
        if let Some(root) = work_tree.map(real).transpose()? {
            // A link inside the tree could be repointed by the change, so each step of the way has to be outside it.
            let given = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
            let is_link_inside = |step: &Path| {
                step.is_symlink() && step.parent().is_some_and(|p| real(p).is_ok_and(|p| p.starts_with(&root)))
            };
            if real(Path::new(&document.name))?.starts_with(&root)
                || real(folder)?.starts_with(&root)
                || given.ancestors().any(is_link_inside)
            {
                return Err(Refusal::Usage(format!(
                    "the policy {shown} is inside the reviewed tree, where the change could edit it; keep it outside"
                )));
            }
        }
        Ok(Self {
            config: document.parse()?,
            declared: declared_in(&document)?,
            layer: Layer { document, source },
            folder: shown,
        })
    }

    /// The configuration in force, and a record that names what of the repository's is not.
    pub(super) fn overlay(&self, own: Config, document: &Document) -> Result<(Config, PolicyRecord), Refusal> {
        let mut config = self.config.clone();
        config.quality_gates.scanners.iter_mut().for_each(|scanner| scanner.required = true);
        let mut replaced = declared_in(document)?;
        let mut keeps = |section: &str| {
            let is_kept = !self.declared.contains(section);
            replaced.retain(|name| !is_kept || name != section);
            is_kept
        };
        // Only sections that cannot narrow the review may come from the repository.
        if keeps("review") {
            config.review = own.review;
        }
        if keeps("pack") {
            config.pack = own.pack;
        }
        if keeps("quality_gates") {
            config.quality_gates = own.quality_gates;
        }
        if keeps("deliberation") {
            config.deliberation = own.deliberation;
            if !std::mem::take(&mut config.deliberation.secret_paths).is_empty() {
                replaced.insert("deliberation.secret_paths".to_owned());
            }
        }
        let sha256 = sha256_hex(&self.layer.document.content);
        Ok((config, PolicyRecord { source: self.folder.clone(), sha256, replaced: replaced.into_iter().collect() }))
    }
}
