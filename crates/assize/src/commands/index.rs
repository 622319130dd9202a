//! `assize index`: builds or refreshes a search index.

use std::path::PathBuf;

use assize_core::say;
use assize_host::Host;
use assize_pack::retrieval;

use super::flags::TextOrJson;
use crate::{exit, exit_code, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders; afterwards the index holds exactly these
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The index's name
    #[arg(long, value_name = "NAME")]
    family: String,
    /// Add dense vectors from a sentence-transformer: hf:NAME or a folder; `none` drops them
    #[arg(long, value_name = "MODEL")]
    embedder: Option<String>,
    /// What to print on stdout
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
}

pub fn run(Arguments { paths, family, embedder, format }: Arguments, host: Host) -> anyhow::Result<u8> {
    let locale = assize_config::language(&host.dir);
    let name = family.clone();
    let counts = exit::run_or_exit(host.deadline, move || retrieval::index(&host, &name, &paths, embedder.as_deref()))?;
    let text = match format {
        TextOrJson::Json => output::json(&counts)?,
        TextOrJson::Text => {
            let line = say!(
                locale,
                "indexed",
                family = family,
                files = counts.files,
                chunks = counts.chunks,
                read = counts.read,
                removed = counts.removed
            );
            line + "\n"
        }
    };
    output::print(&text)?;
    Ok(exit_code::SUCCESS)
}
