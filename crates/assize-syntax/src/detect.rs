//! Finds the type and language of a file from its path, its `#!` line or a name that a user gave.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::conventions::Conventions;
use crate::file_type::FileType;
use crate::languages::Language;
use crate::other_types::OTHER_TYPES;
use crate::paths::{extension, file_name};

const MAX_SHEBANG_BYTES: usize = 512;

type Index = HashMap<&'static str, &'static FileType>;

static BY_EXTENSION: LazyLock<Index> = LazyLock::new(|| index_by(|file_type| file_type.extensions));
static BY_FILE_NAME: LazyLock<Index> = LazyLock::new(|| index_by(|file_type| file_type.file_names));

fn index_by(list: fn(&FileType) -> &'static str) -> Index {
    let mut index = Index::new();
    for file_type in FileType::all() {
        for word in list(file_type).split_whitespace().filter(|word| *word != "|") {
            index.insert(word, file_type);
        }
    }
    index
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

impl FileType {
    /// Returns every known file type.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        Language::ALL.iter().map(|language| language.file_type()).chain(OTHER_TYPES)
    }

    /// Finds a type by its name, an alias or an extension, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim().to_ascii_lowercase();
        let by_name = Self::all().find(|file_type| is_listed(file_type.names, &name));
        by_name.or_else(|| BY_EXTENSION.get(name.as_str()).copied())
    }

    /// Finds the type of a file by its extension or its whole name, in any letter case.
    pub fn of_path(path: &str) -> Option<&'static Self> {
        let by_extension = BY_EXTENSION.get(extension(path).as_str());
        by_extension.or_else(|| BY_FILE_NAME.get(file_name(path).to_ascii_lowercase().as_str())).copied()
    }

    /// Finds the type of a script by the interpreter on its `#!` line. Launchers such as `env` and version numbers are
    /// ignored.
    pub fn of_shebang(text: &str) -> Option<&'static Self> {
        let rest = text.trim_start_matches('\u{feff}').strip_prefix("#!")?;
        // `#![...]` is a Rust attribute.
        if rest.starts_with('[') {
            return None;
        }
        let line = rest[..rest.floor_char_boundary(MAX_SHEBANG_BYTES)].split(['\n', '\r']).next()?;
        line.split([' ', '\t', '"', '\'']).find_map(|word| {
            let program = file_name(word.trim_start_matches("-S"));
            let program = program.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
            Self::all().find(|file_type| is_listed(file_type.interpreters, program))
        })
    }

    /// Returns the types that a file can run as: the type of its path, and the type of its `#!` line if that is an
    /// unrelated language. For example, `notes.txt` that starts with `#!/usr/bin/python` is both text and Python.
    pub fn of_file(path: &str, text: &str) -> Vec<&'static Self> {
        let extension = extension(path);
        let claimed_by = Language::ALL.iter().find(|language| (language.spec().claims_file)(&extension, text));
        let by_path = match claimed_by {
            Some(language) => Some(language.file_type()),
            None => Self::of_path(path),
        };
        let mut types = Vec::from_iter(by_path);
        // Bun's binary lockfile is not a script, although it has a `#!` line so that running it prints it.
        let is_bun_lockfile = extension == "lockb" && text.starts_with("#!/usr/bin/env bun\nbun-lockfile-format");
        if !is_bun_lockfile
            && let Some(by_shebang) = Self::of_shebang(text)
            && !by_path.is_some_and(|by_path| by_path.is_related_to(by_shebang))
        {
            types.push(by_shebang);
        }
        types
    }

    /// Returns the language whose grammar parses this type, if there is one.
    pub fn grammar(&self) -> Option<Language> {
        Language::ALL.iter().copied().find(|language| language.file_type() == self)
    }
}

impl Language {
    /// Finds the language of a file by its extension or its whole name, in any letter case.
    pub fn of_path(path: &str) -> Option<Self> {
        FileType::of_path(path)?.grammar()
    }

    /// Finds a language by its name, an alias or an extension, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        FileType::named(name)?.grammar()
    }
}

impl Conventions {
    /// Returns the conventions of a file's language, or the defaults if the language is not known.
    pub fn of_path(path: &str) -> &'static Self {
        Self::of(Language::of_path(path))
    }

    /// Returns the conventions for a file's extension exactly as it is written. Compilers mind the letter case: Go
    /// ignores `A.GO`, and `a.C` is not C.
    pub fn of_exact_extension(path: &str) -> &'static Self {
        let file_type = file_name(path).rsplit_once('.').and_then(|(_, extension)| BY_EXTENSION.get(extension));
        Self::of(file_type.and_then(|file_type| file_type.grammar()))
    }

    fn of(language: Option<Language>) -> &'static Self {
        language.map_or(&Self::DEFAULT, |language| &language.spec().conventions)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_extension_is_in_two_rows() {
        let listed = FileType::all().flat_map(|row| row.extensions.split_whitespace()).filter(|word| *word != "|");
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
