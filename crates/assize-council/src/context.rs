//! The context pack that `--context` gives a board's members to read.

use std::path::Path;

use assize_core::pack::Pack;
use assize_core::text::clip;
use assize_core::{Locale, Record, say};
use assize_host::{Host, Refusal};

/// A layered pack whose content has been checked against its id.
pub(crate) struct Context {
    pub(crate) pack: Pack,
    /// A warning that says how the pack differs from the files on disk, if it does.
    pub(crate) stale_warning: Option<String>,
}

impl Context {
    pub(crate) fn read(host: &Host, path: &Path, locale: Locale) -> Result<Self, Refusal> {
        let name = path.display().to_string();
        let (Record::Pack(pack), json) = assize_host::files::read_record_with_json(&host.dir.join(path))? else {
            return Err(Refusal::Usage(format!("{name} is not a pack from `assize context-pack`")));
        };
        if assize_core::pack::id_of(json["layers"].clone()) != pack.id {
            return Err(Refusal::Usage(format!("{name} was edited after it was sealed; make it again")));
        }
        let differences = assize_pack::differences_on_disk(&pack, &host.dir, locale);
        let mut stale_warning = None;
        if !differences.is_empty() {
            let what = clip(&differences.join("; "), 400).into_owned();
            stale_warning = Some(say!(locale, "context-stale", pack = name, count = differences.len(), what = what));
        }
        Ok(Self { pack: *pack, stale_warning })
    }

    /// Whether the pack has `path` in its manifest, its snippets or its attachments.
    pub(crate) fn has_file(&self, path: &str) -> bool {
        let layers = &self.pack.layers;
        layers.l7.manifest.files.iter().any(|file| file.path == path)
            || layers.l3.relevant_snippets.iter().any(|snippet| snippet.path == path)
            || layers.l6.attachments.iter().any(|attachment| attachment.name == path)
    }
}
