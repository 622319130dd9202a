//! What kind of text a file holds, told by its name and its first line.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::Language;
use crate::paths::{extension, file_name};
use crate::table::TABLE;

/// What a file is for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Content {
    Code,
    /// Values and settings, which a program may obey.
    Data,
    /// Text for people, and tables.
    Prose,
}

/// How comments, and strings of several lines, are written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comments {
    pub line: &'static [&'static str],
    pub block: &'static [(&'static str, &'static str)],
}

/// How a file holds the code of another language.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wrapping {
    ScriptTags,
    /// Script tags, and TypeScript between two lines of `---`.
    Astro,
    Notebook,
}

/// A row of the table of languages.
#[derive(Clone, Copy, Debug)]
pub struct FileType {
    pub(crate) content: Content,
    pub(crate) names: &'static str,
    pub(crate) extensions: &'static str,
    pub(crate) file_names: &'static str,
    pub(crate) interpreters: &'static str,
    pub(crate) comments: Comments,
    pub(crate) grammar: Option<Language>,
    pub(crate) related: &'static [&'static str],
    pub(crate) wrapping: Option<Wrapping>,
    pub(crate) ends_lines_at_cr: bool,
}

impl PartialEq for FileType {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

type Index = LazyLock<HashMap<&'static str, &'static FileType>>;

static BY_EXTENSION: Index = LazyLock::new(|| index(|row| row.extensions));
static BY_FILE_NAME: Index = LazyLock::new(|| index(|row| row.file_names));

fn index(words: fn(&FileType) -> &'static str) -> HashMap<&'static str, &'static FileType> {
    let entries = TABLE.iter().flat_map(|row| words(row).split_whitespace().map(move |word| (word, row)));
    entries.filter(|(word, _)| *word != "|").collect()
}

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

impl FileType {
    /// Every row.
    pub fn all() -> &'static [Self] {
        TABLE
    }

    /// By a name, an alias or an extension, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim().to_ascii_lowercase();
        TABLE.iter().find(|row| lists(row.names, &name)).or_else(|| BY_EXTENSION.get(name.as_str()).copied())
    }

    /// By a file's extension or its whole name, in any letter case.
    pub fn of_path(path: &str) -> Option<&'static Self> {
        let by_name = || BY_FILE_NAME.get(file_name(path).to_ascii_lowercase().as_str());
        BY_EXTENSION.get(extension(path).as_str()).or_else(by_name).copied()
    }

    /// By the program that a first line of `#!` names, whatever launches it and whatever its version.
    pub fn of_shebang(text: &str) -> Option<&'static Self> {
        const MAX_LINE_BYTES: usize = 512;
        let rest = text.trim_start_matches('\u{feff}').strip_prefix("#!").filter(|rest| !rest.starts_with('['))?;
        let line = rest[..rest.floor_char_boundary(MAX_LINE_BYTES)].split(['\n', '\r']).next()?;
        line.split([' ', '\t', '"', '\'']).find_map(|word| {
            let program = file_name(word.trim_start_matches("-S"));
            let program = program.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
            TABLE.iter().find(|row| lists(row.interpreters, program))
        })
    }

    /// What a file can be run as: by its name, and by its first line where that names another kind of language.
    pub fn of_file(path: &str, text: &str) -> Vec<&'static Self> {
        const CPP_MARKS: [&str; 6] = ["class ", "namespace ", "template<", "template <", "public:", "::"];
        let is_cpp_header = extension(path) == "h" && CPP_MARKS.iter().any(|mark| text.contains(mark));
        let by_name = if is_cpp_header { Some(Language::Cpp.file_type()) } else { Self::of_path(path) };
        // Bun's binary lockfile has a shebang, by which Bun prints it.
        let is_lockfile = extension(path) == "lockb" && text.starts_with("#!/usr/bin/env bun\nbun-lockfile-format");
        let is_another = |row: &&Self| !is_lockfile && by_name.is_none_or(|named| !named.is_related_to(row));
        by_name.into_iter().chain(Self::of_shebang(text).filter(is_another)).collect()
    }

    /// Whether code in the one can call code in the other.
    pub fn is_related_to(&self, other: &Self) -> bool {
        self == other || !self.related.is_empty() && self.related == other.related
    }

    /// The lower-case name, which [`Self::named`] accepts.
    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub fn content(&self) -> Content {
        self.content
    }

    pub fn grammar(&self) -> Option<Language> {
        self.grammar
    }

    /// The extensions by which every tool knows the language.
    pub fn usual_extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.extensions.split_whitespace().take_while(|word| *word != "|")
    }

    /// Whether a carriage return alone ends a line.
    pub fn ends_lines_at_cr(&self) -> bool {
        self.ends_lines_at_cr
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_extension_is_in_two_rows() {
        let listed = TABLE.iter().flat_map(|row| row.extensions.split_whitespace()).filter(|word| *word != "|");
        assert_eq!(listed.count(), BY_EXTENSION.len());
    }

    #[test]
    fn a_shebang_is_read_through_launchers_and_versions() {
        for (line, name) in [
            ("#!/usr/bin/python3.11 -u\n", Some("python")),
            ("\u{feff}#! /usr/bin/env -S FOO=1 node --flag\r\n", Some("javascript")),
            ("#!/usr/bin/env -S uv run --script\r", Some("python")),
            ("#!/usr/bin/env bash\n", Some("shell")),
            ("#![forbid(node)]\n", None),
            ("# python\n", None),
        ] {
            assert_eq!(FileType::of_shebang(line).map(FileType::name), name, "{line}");
        }
    }

    #[test]
    fn a_file_runs_as_its_name_and_its_first_line_say() {
        let names = |path, text| FileType::of_file(path, text).iter().map(|row| row.name()).collect::<Vec<_>>();
        assert_eq!(names("notes.TXT", "#!/usr/bin/env python\n"), ["text", "python"]);
        assert_eq!(names("cli.ts", "#!/usr/bin/env node\n"), ["typescript"]);
        assert!(names("bun.lockb", "#!/usr/bin/env bun\nbun-lockfile-format-v0\n\x02").is_empty());
        assert_eq!(names("a.h", "namespace a {}"), ["cpp"]);
    }
}
