//! The languages that have a grammar.

use crate::FileType;
use crate::table::TABLE;

/// A language that has a grammar.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
    C,
    Cpp,
    CSharp,
    Ruby,
    Php,
}

impl Language {
    /// The language of a file, by its name in any letter case.
    pub fn of_path(path: &str) -> Option<Self> {
        FileType::of_path(path)?.grammar
    }

    /// The language with this name, alias or extension, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        FileType::named(name)?.grammar
    }

    /// Its row in the table of languages.
    pub fn file_type(self) -> &'static FileType {
        TABLE.iter().find(|row| row.grammar == Some(self)).expect("every grammar has a row")
    }

    /// The lower-case name, which `from_name` accepts.
    pub fn name(self) -> &'static str {
        self.file_type().name()
    }

    /// The tree-sitter grammar.
    pub fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
            Self::Ruby => tree_sitter_ruby::LANGUAGE,
            Self::Php => tree_sitter_php::LANGUAGE_PHP,
        }
        .into()
    }

    /// The extensions (lower case, no dot) of files whose code can call this language's.
    pub fn related_extensions(self) -> &'static [&'static str] {
        self.file_type().related
    }
}
