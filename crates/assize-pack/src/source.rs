//! A file on its way into a pack, in each of the forms that it can take.

use std::collections::{BTreeSet, HashMap};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use assize_change::{Class, is_binary};
use assize_core::pack::{Entry, FileText, Layers, SealedFile, Sealer, Summary};
use assize_core::{Redacted, text};
use assize_host::Refusal;
use assize_index::SourceFile;
use assize_secrets::Numbering;
use assize_syntax::{Definition, Kind, definitions};
use assize_system::parallel;

/// A larger file is sealed and named, but its text is not read.
const MAX_TEXT_BYTES: usize = 8 << 20;
const MAX_FUNCTION_BYTES: usize = 16 << 10;
/// The most text that one pack is chosen from.
const MAX_TOTAL_BYTES: u64 = 2 << 30;

pub(crate) struct Source {
    pub(crate) sealed: SealedFile,
    /// Whether the caller named the file itself, and not just its folder.
    pub(crate) named: bool,
    /// How much it matters for the brief, once it has been ranked.
    pub(crate) worth: u64,
    /// The text before redaction, or why the pack will not hold it.
    pub(crate) text: Result<String, String>,
    /// The text of a secret file, whose values are hidden in the other files.
    pub(crate) secrets: Option<String>,
    /// The numbers of the secrets in all of the pack's files.
    pub(crate) numbering: Arc<Numbering>,
    redacted: OnceLock<Redacted>,
    parts: OnceLock<Vec<Part>>,
}

/// A definition in a file.
#[derive(Clone)]
pub(crate) struct Part {
    pub(crate) name: String,
    /// Its line of a summary.
    signature: Redacted,
    /// What takes that line's place to show it whole. Only a function has one, and not one inside another.
    pub(crate) body: Option<Redacted>,
    pub(crate) is_test: bool,
}

impl Source {
    pub(crate) fn new(sealed: SealedFile, named: bool, text: Result<String, String>) -> Self {
        Self {
            sealed,
            named,
            worth: 0,
            text,
            secrets: None,
            numbering: Arc::default(),
            redacted: OnceLock::new(),
            parts: OnceLock::new(),
        }
    }

    pub(crate) fn shown(&self) -> Result<&Redacted, &String> {
        self.text
            .as_ref()
            .map(|text| self.redacted.get_or_init(|| Redacted::file(&self.sealed.path, text, &self.numbering)))
    }

    pub(crate) fn entry(&self) -> Entry {
        let note = self.text.as_ref().err().cloned();
        Entry { path: self.sealed.path.clone(), lines: note.is_none().then_some(self.sealed.line_count), note }
    }

    /// The whole file, unless it is plainly larger than `room`.
    pub(crate) fn whole(&self, room: usize) -> Option<FileText> {
        self.text.as_ref().ok().filter(|text| text.len() / 2 <= room)?;
        Some(FileText { path: self.sealed.path.clone(), status: None, text: self.shown().ok()?.clone() })
    }

    pub(crate) fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| self.shown().map(|text| parts_of(&self.sealed.path, text)).unwrap_or_default())
    }

    /// The parts at the positions `whole`, in full; and `with_signatures`, a line for each of the others.
    pub(crate) fn summary(&self, whole: &BTreeSet<usize>, with_signatures: bool) -> Option<Summary> {
        let shown = |(position, part): (usize, &Part)| {
            let body = part.body.as_ref().filter(|_| whole.contains(&position));
            body.or(with_signatures.then_some(&part.signature)).cloned()
        };
        let signatures: Vec<Redacted> = self.parts().iter().enumerate().filter_map(shown).collect();
        (!signatures.is_empty()).then(|| Summary { path: self.sealed.path.clone(), signatures })
    }
}

fn parts_of(path: &str, text: &Redacted) -> Vec<Part> {
    let definitions = definitions(path, text);
    let starts: Vec<usize> =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
    let start_of = |line: u32| starts.get(line.saturating_sub(1) as usize).copied().unwrap_or(text.len());
    let is_function = |found: &Definition| matches!(found.kind, Kind::Function | Kind::Method | Kind::Macro);
    let mut shown_until = 0;
    let mut parts = Vec::new();
    for (position, found) in definitions.iter().enumerate() {
        let around = || std::iter::successors(found.parent, |parent| definitions.get(*parent)?.parent).take(4);
        let has_parts = definitions.get(position + 1).is_some_and(|next| next.parent == Some(position));
        let bytes = start_of(found.start_line)..start_of(found.end_line + 1);
        // The functions inside one that is too long are offered by themselves.
        let is_unit =
            (is_function(found) || (found.kind == Kind::Constant && !has_parts)) && bytes.len() <= MAX_FUNCTION_BYTES;
        let body = (is_unit && found.start_line > shown_until).then(|| {
            shown_until = found.end_line;
            let mut body = Redacted::new(&format!("{} ", found.start_line));
            body.push(&text.part(bytes));
            body
        });
        parts.push(Part {
            name: around()
                .take(1)
                .map(|parent| definitions[parent].name.as_str())
                .chain([found.name.as_str()])
                .collect::<Vec<_>>()
                .join(" "),
            signature: Redacted::new(&format!(
                "{} {}{}",
                found.name_line,
                "  ".repeat(around().count()),
                found.signature
            )),
            body,
            is_test: around().any(|parent| matches!(definitions[parent].name.as_str(), "tests" | "test")),
        });
    }
    parts
}

/// Seals a file of any size in bounded memory, and gives its bytes too if there are at most `keep`.
pub(crate) fn seal(path: &str, location: &Path, keep: usize) -> std::io::Result<(SealedFile, Option<Vec<u8>>)> {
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

pub(crate) fn read_all(files: &[SourceFile], class: &(dyn Fn(&str) -> Class + Sync)) -> Result<Vec<Source>, Refusal> {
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
        let leads_to_secret = target.is_some_and(|target| assize_change::is_secret(&target.to_string_lossy()));
        let is_secret = class(&file.path) == Class::Secret || leads_to_secret;
        let secrets = bytes.as_ref().filter(|_| is_secret).map(|bytes| text::decode(bytes).into_owned());
        let text = match (class(&file.path), bytes) {
            _ if is_secret => Err("secret_file"),
            (Class::Ignored, _) if !file.named => Err("ignore"),
            (Class::Lockfile, _) if !file.named => Err("lockfile"),
            (Class::ScanOnly, _) if !file.named => Err("scan_only"),
            (_, None) => Err("too_large"),
            (_, Some(bytes)) if is_binary(&file.path, &bytes) => Err("binary"),
            (_, Some(bytes)) => Ok(text::decode(&bytes).replace("\r\n", "\n")),
        };
        total.fetch_add(text.as_ref().map_or(0, String::len) as u64, Ordering::Relaxed);
        Ok(Source { secrets, ..Source::new(sealed, file.named, text.map_err(str::to_owned)) })
    };
    parallel::map(files, parallel::cores(), read).into_iter().collect()
}

/// The files of an existing pack, with as much of each as it holds.
pub(crate) fn from_layers(layers: &Layers) -> Vec<Source> {
    let texts: HashMap<_, _> = layers.l2.files.iter().map(|file| (&file.path, &file.text)).collect();
    let summaries: HashMap<_, _> =
        layers.l4.summaries.iter().map(|summary| (&summary.path, &summary.signatures)).collect();
    let source = |sealed: &SealedFile| {
        let text = texts.get(&sealed.path).map(|text| text.to_string()).ok_or_else(|| "not_packed".to_owned());
        let part = |shown: &Redacted| {
            let signature = shown.part(0..shown.find('\n').unwrap_or(shown.len()));
            let body = (signature.len() < shown.len()).then(|| shown.clone());
            Part { name: signature.to_string(), signature, body, is_test: false }
        };
        let known = summaries.get(&sealed.path).filter(|_| text.is_err());
        let parts =
            known.map_or_else(OnceLock::new, |known| OnceLock::from(known.iter().map(part).collect::<Vec<_>>()));
        Source { parts, ..Source::new(sealed.clone(), false, text) }
    };
    layers.l7.manifest.files.iter().map(source).collect()
}
