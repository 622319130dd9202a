//! Builds a pack from files on disk, or from a larger pack.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_change::known_secrets::{self, Text};
use assize_change::{PathClass, PathRules, contains_credential, redacted_path};
use assize_config::{Config, LoadedConfig, project_root};
use assize_core::pack::{Attachment, Budget, BudgetSource, Pack, Packer};
use assize_core::text::estimate_tokens;
use assize_core::{Locale, Redacted, say};
use assize_host::files::{normalize, real_path};
use assize_host::{Host, Refusal};
use assize_index::SourceFile;

use crate::file::{self, PackFile};
use crate::fill::{Extras, fill};
use crate::retrieval::{self, Search};
use crate::{history, rank, read};

/// An estimate of what each file costs in a pack besides its text.
const OVERHEAD_BYTES_PER_FILE: usize = 256;

/// What to put in a pack.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The files and folders to pack.
    pub paths: Vec<PathBuf>,
    /// The task that the pack is for. Files are ranked by their relevance to it.
    pub brief: String,
    /// The role of the pack's reader, which can select a budget from the configuration.
    pub role: Option<String>,
    /// The model that will read the pack, which can select a budget from the configuration.
    pub model: Option<String>,
    /// A budget in tokens that overrides the configuration.
    pub budget: Option<u64>,
    /// The most tokens that the reader accepts. The budget is lowered to this if the files could need more.
    pub max_budget: Option<u64>,
    /// Saved records of earlier reviews, councils and missions.
    pub history: Vec<PathBuf>,
    /// Files to include whole, such as logs.
    pub attachments: Vec<PathBuf>,
    pub created_at: Option<String>,
    /// A search whose hits are included as excerpts.
    pub retrieve: Option<Search>,
}

/// Builds a pack. The same files and options give the same pack, in any order and in any folder.
pub fn pack(host: &Host, options: &Options) -> Result<Pack, Refusal> {
    let config = LoadedConfig::on_disk(&host.dir)?.config;
    let project = Project::new(host, &config)?;

    let mut files = read::read_all(&project.walk(&options.paths)?, |path| project.class(path))?;
    if files.is_empty() {
        let message = "there is no file to pack: the folders are empty, or git ignores all in them";
        return Err(Refusal::Usage(message.to_owned()));
    }
    let mut attached = read::read_all(&project.walk(&options.attachments)?, |path| project.attachment_class(path))?;
    project.learn_secrets(&mut files, &mut attached)?;
    let snippets = match &options.retrieve {
        Some(search) => retrieval::search(host, search)?,
        None => Vec::new(),
    };

    let packer = Packer::new(Redacted::new(&options.brief), choose_budget(&config, options, &files))?;
    if fits_twice(options, &files, estimate_tokens(packer.free_bytes())) {
        // Everything fits, so ranking is not needed. Every file will be parsed, which is faster done up front.
        file::parse_in_parallel(&files);
    } else {
        rank::sort(&mut files, &options.brief);
    }
    let extras = Extras {
        snippets,
        attachments: attached.iter().map(to_attachment).collect::<Result<_, _>>()?,
        history: history::read(&assize_index::walk(&project.working_dir, &options.history)?)?,
    };
    Ok(Pack { created_at: options.created_at.clone(), ..fill(packer, &options.brief, &files, extras) })
}

/// Cuts `pack` down to a smaller budget. The seal still lists every source file.
pub fn cut(pack: &Pack, budget: Budget) -> Result<Pack, Refusal> {
    if pack.estimated_tokens <= budget.tokens {
        return Ok(pack.clone());
    }
    let layers = pack.layers.clone();
    let packer = Packer::new(layers.l0.brief.clone(), budget)?;
    let mut files = file::from_layers(&layers);
    rank::sort(&mut files, &layers.l0.brief);
    let extras = Extras {
        snippets: layers.l3.relevant_snippets,
        attachments: layers.l6.attachments,
        history: layers.l5.history,
    };
    Ok(fill(packer, &layers.l0.brief, &files, extras))
}

fn choose_budget(config: &Config, options: &Options, files: &[PackFile]) -> Budget {
    let mut budget = match options.budget {
        Some(tokens) => Budget { tokens, source: BudgetSource::Flag },
        None => config.pack.budget.of(options.model.as_deref(), options.role.as_deref()),
    };
    if let Some(max_tokens) = options.max_budget
        && !fits_twice(options, files, max_tokens)
    {
        budget.tokens = budget.tokens.min(max_tokens);
    }
    budget
}

/// Whether `tokens` is enough for twice the files' estimated size. With attachments, the answer is always no.
fn fits_twice(options: &Options, files: &[PackFile], tokens: u64) -> bool {
    let bytes = file::text_bytes(files) + files.len() * OVERHEAD_BYTES_PER_FILE;
    options.attachments.is_empty() && estimate_tokens(2 * bytes) < tokens
}

fn to_attachment(file: &PackFile) -> Result<Attachment, Refusal> {
    match file.redacted_text() {
        Ok(text) => Ok(Attachment { name: file.path().to_owned(), text: text.clone() }),
        Err(reason) => Err(Refusal::Usage(format!("{} cannot be attached ({reason})", file.path()))),
    }
}

/// The project that files are packed from.
struct Project<'h> {
    host: &'h Host,
    locale: Locale,
    rules: PathRules,
    /// The folder that the configuration's patterns are relative to.
    root: PathBuf,
    /// The folder that the paths in the pack are relative to.
    working_dir: PathBuf,
}

impl<'h> Project<'h> {
    fn new(host: &'h Host, config: &Config) -> Result<Self, Refusal> {
        Ok(Self {
            host,
            locale: config.review.language,
            rules: PathRules::new(config),
            root: project_root(&host.dir)?,
            working_dir: real_path(&host.dir)?,
        })
    }

    /// Lists the files at and below `paths`.
    ///
    /// A file with a credential in its name is left out with a warning, because the seal would have to reveal the name.
    fn walk(&self, paths: &[PathBuf]) -> Result<Vec<SourceFile>, Refusal> {
        let mut files = Vec::new();
        for file in assize_index::walk(&self.working_dir, paths)? {
            if contains_credential(&file.path) {
                self.host.progress.warn(&say!(self.locale, "secret-name-left-out", path = redacted_path(&file.path)));
            } else {
                files.push(file);
            }
        }
        Ok(files)
    }

    /// Classifies a path that is relative to the working folder.
    fn class(&self, path: &str) -> PathClass {
        let prefix = self.working_dir.strip_prefix(&self.root).unwrap_or(Path::new(""));
        let from_root = format!("{}/{path}", prefix.display());
        self.rules.class(&normalize(from_root.trim_start_matches('/')).unwrap_or(from_root))
    }

    /// Classifies an attachment. Any file may be attached except a secret one.
    fn attachment_class(&self, path: &str) -> PathClass {
        if self.class(path) == PathClass::Secret { PathClass::Secret } else { PathClass::Source }
    }

    /// Learns the secret values in the project and in these files, so that all of the files redact them alike.
    fn learn_secrets(&self, files: &mut [PackFile], attached: &mut [PackFile]) -> Result<(), Refusal> {
        let texts: Vec<Text<'_>> = files.iter().chain(attached.iter()).filter_map(PackFile::raw_text).collect();
        let numbering = Arc::new(known_secrets::learn_on_disk(self.host, &self.root, &self.rules, &texts)?);
        for file in files.iter_mut().chain(attached) {
            file.numbering = Arc::clone(&numbering);
        }
        Ok(())
    }
}
