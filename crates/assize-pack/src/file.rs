//! A file that may go into a pack, and the forms that it can take there: a name, a summary or its whole text.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use assize_change::known_secrets::Text;
use assize_core::Redacted;
use assize_core::pack::{Entry, FileText, Layers, SealedFile, Summary};
use assize_secrets::Numbering;
use assize_system::parallel;

use crate::parts::{Part, parse_parts};

pub(crate) struct PackFile {
    pub(crate) sealed: SealedFile,
    /// Whether the caller named the file itself, and not just its folder.
    pub(crate) is_named: bool,
    /// How relevant the file is to the brief. It is zero until the file is ranked.
    pub(crate) score: u64,
    /// The text before redaction, or a code that says why the text is left out, such as `binary`.
    pub(crate) text: Result<String, &'static str>,
    /// The text of a secret file. It is never packed, but its values are redacted in the other files.
    pub(crate) secret_text: Option<String>,
    /// The numbers that tell the redacted secrets apart. All files of a pack share them.
    pub(crate) numbering: Arc<Numbering>,
    redacted: OnceLock<Redacted>,
    parts: OnceLock<Vec<Part>>,
}

impl PackFile {
    pub(crate) fn new(sealed: SealedFile, is_named: bool, text: Result<String, &'static str>) -> Self {
        Self {
            sealed,
            is_named,
            score: 0,
            text,
            secret_text: None,
            numbering: Arc::default(),
            redacted: OnceLock::new(),
            parts: OnceLock::new(),
        }
    }

    pub(crate) fn path(&self) -> &str {
        &self.sealed.path
    }

    /// Returns the text to learn secret values from, if any text was read.
    pub(crate) fn raw_text(&self) -> Option<Text<'_>> {
        let text = self.text.as_ref().ok().or(self.secret_text.as_ref())?;
        Some(Text { path: self.path(), text, is_shown: self.text.is_ok() })
    }

    /// Returns the text with its secrets redacted, or the code that says why the text is left out.
    pub(crate) fn redacted_text(&self) -> Result<&Redacted, &'static str> {
        let text = self.text.as_ref().map_err(|reason| *reason)?;
        Ok(self.redacted.get_or_init(|| Redacted::file(self.path(), text, &self.numbering)))
    }

    /// Returns the file's entry in the pack's table of contents.
    pub(crate) fn entry(&self) -> Entry {
        let path = self.path().to_owned();
        match self.text {
            Ok(_) => Entry { path, lines: Some(self.sealed.line_count), note: None },
            Err(reason) => Entry { path, lines: None, note: Some(reason.to_owned()) },
        }
    }

    /// Returns the whole file, or `None` if it has no text or is so far above `max_bytes` that it cannot fit.
    pub(crate) fn whole(&self, max_bytes: usize) -> Option<FileText> {
        // Redaction is slow, so a hopeless file is ruled out first. The factor allows for redaction shortening it.
        if self.text.as_ref().ok()?.len() / 2 > max_bytes {
            return None;
        }
        Some(FileText { path: self.path().to_owned(), status: None, text: self.redacted_text().ok()?.clone() })
    }

    /// Returns the file's definitions. The file is parsed on the first call.
    pub(crate) fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| self.redacted_text().map(|text| parse_parts(self.path(), text)).unwrap_or_default())
    }

    /// Returns a summary that has the bodies of the parts at the indexes `full_parts`, or `None` if it would be empty.
    ///
    /// If `with_signatures` is true, the summary also has a signature line for each of the other parts.
    pub(crate) fn summary(&self, full_parts: &BTreeSet<usize>, with_signatures: bool) -> Option<Summary> {
        let mut signatures = Vec::new();
        for (index, part) in self.parts().iter().enumerate() {
            if let Some(body) = &part.body
                && full_parts.contains(&index)
            {
                signatures.push(body.clone());
            } else if with_signatures {
                signatures.push(part.signature.clone());
            }
        }
        (!signatures.is_empty()).then(|| Summary { path: self.path().to_owned(), signatures })
    }
}

/// Returns the total size of the files' text.
pub(crate) fn text_bytes(files: &[PackFile]) -> usize {
    files.iter().flat_map(|file| &file.text).map(String::len).sum()
}

/// Parses `files` on all cores, so that later calls to [`PackFile::parts`] find the result cached.
pub(crate) fn parse_in_parallel(files: &[impl Borrow<PackFile> + Sync]) {
    parallel::map(files, parallel::cores(), |file| file.borrow().parts().len());
}

/// Recovers the files of an existing pack. Each has the whole text or the summary that the pack has for it, if any.
pub(crate) fn from_layers(layers: &Layers) -> Vec<PackFile> {
    let texts: HashMap<_, _> = layers.l2.files.iter().map(|file| (&file.path, &file.text)).collect();
    let summaries: HashMap<_, _> =
        layers.l4.summaries.iter().map(|summary| (&summary.path, &summary.signatures)).collect();
    let mut files = Vec::new();
    for sealed in &layers.l7.manifest.files {
        let text = texts.get(&sealed.path).map(|text| text.to_string()).ok_or("not_packed");
        let mut file = PackFile::new(sealed.clone(), false, text);
        if file.text.is_err()
            && let Some(summary) = summaries.get(&sealed.path)
        {
            file.parts = OnceLock::from(summary.iter().map(Part::from_summary_item).collect::<Vec<_>>());
        }
        files.push(file);
    }
    files
}
