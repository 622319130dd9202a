//! A file on its way into a pack, in each of the forms that it can take.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use assize_core::pack::{Entry, FileText, Layers, SealedFile, Sealer, Summary};
use assize_core::{Redacted, text};
use assize_index::SourceFile;
use assize_process::parallel;
use assize_syntax::outline;

use crate::Refusal;
use crate::workspace::{Class, is_binary};

/// A larger file is sealed and named, but its text is not read.
const MAX_TEXT_BYTES: usize = 8 << 20;
/// The most text that one pack is chosen from.
const MAX_TOTAL_BYTES: u64 = 2 << 30;

pub(super) struct Source {
    pub(super) sealed: SealedFile,
    /// Whether the caller named the file itself, and not just its folder.
    pub(super) named: bool,
    /// The text before redaction, or why the pack will not hold it.
    pub(super) text: Result<String, String>,
    redacted: OnceLock<Redacted>,
    signatures: OnceLock<Vec<Redacted>>,
}

impl Source {
    pub(super) fn new(sealed: SealedFile, named: bool, text: Result<String, String>) -> Self {
        Self { sealed, named, text, redacted: OnceLock::new(), signatures: OnceLock::new() }
    }

    pub(super) fn shown(&self) -> Result<&Redacted, &String> {
        self.text.as_ref().map(|text| self.redacted.get_or_init(|| Redacted::new(text)))
    }

    pub(super) fn entry(&self) -> Entry {
        let note = self.text.as_ref().err().cloned();
        Entry { path: self.sealed.path.clone(), lines: note.is_none().then_some(self.sealed.line_count), note }
    }

    /// The whole file, unless it is plainly larger than `room`.
    pub(super) fn whole(&self, room: usize) -> Option<FileText> {
        self.text.as_ref().ok().filter(|text| text.len() / 2 <= room)?;
        Some(FileText { path: self.sealed.path.clone(), status: None, text: self.shown().ok()?.clone() })
    }

    pub(super) fn summary(&self) -> Option<Summary> {
        let signatures = self.signatures.get_or_init(|| {
            let definitions = self.shown().map(|text| outline(&self.sealed.path, text).definitions).unwrap_or_default();
            let line = |found: &assize_syntax::Definition| {
                let depth =
                    std::iter::successors(found.parent, |parent| definitions.get(*parent)?.parent).take(4).count();
                Redacted::new(&format!("{} {}{}", found.name_line, "  ".repeat(depth), found.signature))
            };
            definitions.iter().map(line).collect()
        });
        (!signatures.is_empty()).then(|| Summary { path: self.sealed.path.clone(), signatures: signatures.clone() })
    }
}

/// Seals a file of any size in bounded memory, and gives its bytes too if there are at most `keep`.
pub(super) fn seal(path: &str, location: &Path, keep: usize) -> std::io::Result<(SealedFile, Option<Vec<u8>>)> {
    let mut reader = BufReader::with_capacity(64 << 10, std::fs::File::open(location)?);
    let (mut sealer, mut kept) = (Sealer::default(), Some(Vec::new()));
    while let piece @ [_, ..] = reader.fill_buf()? {
        sealer.update(piece);
        kept.take_if(|kept| kept.len() + piece.len() > keep);
        kept.iter_mut().for_each(|kept| kept.extend_from_slice(piece));
        let read = piece.len();
        reader.consume(read);
    }
    Ok((sealer.finish(path), kept))
}

pub(super) fn read_all(files: &[SourceFile], class: &(dyn Fn(&str) -> Class + Sync)) -> Result<Vec<Source>, Refusal> {
    let total = AtomicU64::new(0);
    let read = |file: &SourceFile| {
        if total.load(Ordering::Relaxed) > MAX_TOTAL_BYTES {
            return Err(Refusal::Usage(format!(
                "the files hold more than {MAX_TOTAL_BYTES} bytes of text; name fewer"
            )));
        }
        let unreadable = |cause| Refusal::Unreadable { path: file.path.clone(), cause };
        let (sealed, bytes) = seal(&file.path, &file.location, MAX_TEXT_BYTES).map_err(unreadable)?;
        // A link that the caller named may lead to a secret file under an innocent name.
        let target = file.named.then(|| file.location.canonicalize().ok()).flatten();
        let leads_to_secret = target.is_some_and(|target| crate::workspace::is_secret(&target.to_string_lossy()));
        let text = match (class(&file.path), bytes) {
            (class, _) if class == Class::Secret || leads_to_secret => Err("secret_file"),
            (Class::Ignored, _) if !file.named => Err("ignore"),
            (Class::Lockfile, _) if !file.named => Err("lockfile"),
            (Class::ScanOnly, _) if !file.named => Err("scan_only"),
            (_, None) => Err("too_large"),
            (_, Some(bytes)) if is_binary(&file.path, &bytes) => Err("binary"),
            (_, Some(bytes)) => Ok(text::decode(&bytes).replace("\r\n", "\n")),
        };
        total.fetch_add(text.as_ref().map_or(0, String::len) as u64, Ordering::Relaxed);
        Ok(Source::new(sealed, file.named, text.map_err(str::to_owned)))
    };
    parallel::map(files, parallel::cores(), read).into_iter().collect()
}

/// The files of an existing pack, with as much of each as it holds.
pub(super) fn from_layers(layers: &Layers) -> Vec<Source> {
    let texts: HashMap<_, _> = layers.l2.files.iter().map(|file| (&file.path, &file.text)).collect();
    let summaries: HashMap<_, _> =
        layers.l4.summaries.iter().map(|summary| (&summary.path, &summary.signatures)).collect();
    let source = |sealed: &SealedFile| {
        let text = texts.get(&sealed.path).map(|text| text.to_string()).ok_or_else(|| "not_packed".to_owned());
        let signatures = summaries.get(&sealed.path).map_or_else(OnceLock::new, |known| OnceLock::from(known.to_vec()));
        Source { signatures, ..Source::new(sealed.clone(), false, text) }
    };
    layers.l7.manifest.files.iter().map(source).collect()
}
