//! `assize context-pack`: files on disk, packed for a model.

pub mod failures;
mod fill;
mod history;
mod markdown;
mod rank;
pub mod retrieval;
mod source;
mod verify;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_change::known_secrets::{self, Text};
use assize_change::{Class, PathRules, holds_secret, shown_path};
use assize_config::{LoadedConfig, project_root};
use assize_core::pack::{Attachment, Budget, BudgetSource, Pack, Packer};
use assize_core::text::estimate_tokens;
use assize_core::{Redacted, say};
use assize_host::{Host, Refusal};
use assize_system::parallel;
pub use markdown::markdown;
pub use verify::{differences_on_disk, sealed, verify};

use crate::retrieval::Search;

assize_core::catalog!();

/// What to pack.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Files and folders.
    pub paths: Vec<PathBuf>,
    pub brief: String,
    /// Who will read it, which may choose the budget.
    pub role: Option<String>,
    pub model: Option<String>,
    pub budget: Option<u64>,
    /// The most tokens that the reader takes. The budget falls to that if the files could need more.
    pub max_budget: Option<u64>,
    /// Audit and council records.
    pub history: Vec<PathBuf>,
    pub attachments: Vec<PathBuf>,
    pub created_at: Option<String>,
    pub retrieve: Option<Search>,
}

/// Builds a pack. The same files and options give the same pack, in any order and in any folder.
pub fn pack(host: &Host, options: &Options) -> Result<Pack, Refusal> {
    let config = LoadedConfig::on_disk(&host.dir)?.config;
    let mut budget = match options.budget {
        Some(tokens) => Budget { tokens, source: BudgetSource::Flag },
        None => config.pack.budget.of(options.model.as_deref(), options.role.as_deref()),
    };

    // Paths in a pack count from the working folder, and the configuration's patterns from the project's root.
    let rules = PathRules::new(&config);
    let root = project_root(&host.dir)?;
    let here = assize_host::files::real_path(&host.dir)?;
    let inside = here.strip_prefix(&root).unwrap_or(Path::new(""));
    let class = |path: &str| {
        let from_root = format!("{}/{path}", inside.display());
        rules.class(&assize_host::files::normalize(from_root.trim_start_matches('/')).unwrap_or(from_root))
    };

    // The seal has to name each file as it is on disk, so one with a credential in its name cannot be in the pack.
    let walk = |paths: &[PathBuf]| {
        let (unnameable, files): (Vec<_>, Vec<_>) =
            assize_index::walk(&here, paths)?.into_iter().partition(|file| holds_secret(&file.path));
        for file in unnameable {
            host.progress.warn(&say!(config.review.language, "secret-name-left-out", path = shown_path(&file.path)));
        }
        Ok::<_, Refusal>(files)
    };
    let mut sources = source::read_all(&walk(&options.paths)?, &class)?;
    if sources.is_empty() {
        return Err(Refusal::Usage(
            "there is no file to pack: the folders are empty, or git ignores all in them".into(),
        ));
    }
    let mut attached = source::read_all(&walk(&options.attachments)?, &|path| match class(path) {
        Class::Secret => Class::Secret,
        _ => Class::Source,
    })?;
    let texts = sources.iter().chain(&attached).filter_map(|source| {
        let text = source.text.as_ref().ok().or(source.secrets.as_ref())?;
        Some(Text { path: &source.sealed.path, text, is_shown: source.text.is_ok() })
    });
    let numbering = Arc::new(known_secrets::learn_on_disk(host, &root, &rules, &texts.collect::<Vec<_>>())?);
    for source in sources.iter_mut().chain(&mut attached) {
        source.numbering = Arc::clone(&numbering);
    }
    let snippets =
        options.retrieve.as_ref().map(|search| retrieval::search(host, search)).transpose()?.unwrap_or_default();

    let text_bytes: usize = sources.iter().flat_map(|source| &source.text).map(String::len).sum();
    let has_room_twice = |tokens: u64| {
        options.attachments.is_empty() && estimate_tokens(2 * (text_bytes + sources.len() * 256)) < tokens
    };
    if let Some(most) = options.max_budget.filter(|most| !has_room_twice(*most)) {
        budget.tokens = budget.tokens.min(most);
    }
    let packer = Packer::new(Redacted::new(&options.brief), budget)?;
    if has_room_twice(estimate_tokens(packer.room())) {
        // There is room for everything twice over, so nothing needs a rank and every file will be parsed.
        parallel::map(&sources, parallel::cores(), |source| source.parts().len());
    } else {
        rank::sort(&mut sources, &options.brief);
    }
    let attachment = |source: &source::Source| match source.shown() {
        Ok(text) => Ok(Attachment { name: source.sealed.path.clone(), text: text.clone() }),
        Err(why) => Err(Refusal::Usage(format!("{} cannot be attached ({why})", source.sealed.path))),
    };
    let extras = fill::Extras {
        snippets,
        attachments: attached.iter().map(attachment).collect::<Result<_, _>>()?,
        history: history::read(&assize_index::walk(&here, &options.history)?)?,
    };
    Ok(Pack { created_at: options.created_at.clone(), ..fill::fill(packer, &options.brief, &sources, extras) })
}

/// `pack` cut down to a smaller budget. The seal still lists every source file.
pub fn cut(pack: &Pack, budget: Budget) -> Result<Pack, Refusal> {
    if pack.estimated_tokens <= budget.tokens {
        return Ok(pack.clone());
    }
    let layers = pack.layers.clone();
    let packer = Packer::new(layers.l0.brief.clone(), budget)?;
    let mut sources = source::from_layers(&layers);
    rank::sort(&mut sources, &layers.l0.brief);
    let snippets = layers.l3.relevant_snippets;
    let history = layers.l5.history;
    let attachments = layers.l6.attachments;
    Ok(fill::fill(packer, &layers.l0.brief, &sources, fill::Extras { snippets, attachments, history }))
}
