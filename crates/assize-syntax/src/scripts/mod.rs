//! Extracts the code from a file as its interpreter would see it: without the HTML or notebook around it, and with
//! normalised line endings.

mod magics;
mod notebook;
mod script;
mod tags;

pub use script::{Script, Unreadable};

use crate::file_type::{Embedding, FileType};

/// Returns the scripts of a file. A file of an unknown type has none.
pub fn scripts<'t>(path: &str, text: &'t str) -> Result<Vec<Script<'t>>, Unreadable> {
    let mut scripts = Vec::new();
    for file_type in FileType::of_file(path, text) {
        match file_type.embedding {
            None => scripts.push(Script::whole_file(file_type, text)),
            Some(Embedding::ScriptTags) => scripts.extend(tags::scripts(text)?),
            Some(Embedding::Astro) => {
                scripts.extend(tags::front_matter(text));
                scripts.extend(tags::scripts(text)?);
            }
            Some(Embedding::Notebook) => scripts.extend(notebook::cells(text)?),
        }
    }
    Ok(scripts)
}
