//! The languages that have a grammar.

use crate::paths::extension;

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
    /// The language of a file, by its extension in any letter case.
    pub fn of_path(path: &str) -> Option<Self> {
        Self::of_extension(&extension(path))
    }

    /// The language with this name, alias or extension, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "rust" => Some(Self::Rust),
            "python" | "python3" => Some(Self::Python),
            "javascript" | "ecmascript" | "node" => Some(Self::JavaScript),
            "typescript" => Some(Self::TypeScript),
            "golang" => Some(Self::Go),
            "csharp" | "c#" | "c-sharp" | "c_sharp" => Some(Self::CSharp),
            "ruby" => Some(Self::Ruby),
            other => Self::of_extension(other),
        }
    }

    fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "rs" => Self::Rust,
            "py" | "pyi" | "pyw" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "java" => Self::Java,
            "c" | "h" => Self::C,
            "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "ipp" => Self::Cpp,
            "cs" => Self::CSharp,
            "rb" | "rake" | "gemspec" => Self::Ruby,
            "php" | "phtml" => Self::Php,
            _ => return None,
        })
    }

    /// As `of_path`, but tells the C++ headers among `.h` files by their text.
    pub(crate) fn of_file(path: &str, text: &str) -> Option<Self> {
        const CPP_MARKS: [&str; 6] = ["class ", "namespace ", "template<", "template <", "public:", "::"];
        match extension(path).as_str() {
            "h" if CPP_MARKS.iter().any(|mark| text.contains(mark)) => Some(Self::Cpp),
            other => Self::of_extension(other),
        }
    }

    /// The lower-case name, which `from_name` accepts.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::Python => "python",
            Self::JavaScript => "javascript",
            Self::TypeScript => "typescript",
            Self::Tsx => "tsx",
            Self::Go => "go",
            Self::Java => "java",
            Self::C => "c",
            Self::Cpp => "cpp",
            Self::CSharp => "csharp",
            Self::Ruby => "ruby",
            Self::Php => "php",
        }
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
        match self {
            Self::Rust => &["rs"],
            Self::Python => &["py", "pyi", "pyw"],
            Self::JavaScript | Self::TypeScript | Self::Tsx => {
                &["js", "jsx", "mjs", "cjs", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro"]
            }
            Self::Go => &["go"],
            Self::Java => &["java", "kt", "kts", "scala", "groovy"],
            Self::C | Self::Cpp => &["c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "ipp", "m", "mm"],
            Self::CSharp => &["cs", "cshtml", "razor"],
            Self::Ruby => &["rb", "rake", "gemspec", "erb"],
            Self::Php => &["php", "phtml"],
        }
    }
}
