//! The description of a type of file, such as Python or Markdown: its names, extensions and comment syntax.

use ast_grep_language::SupportLang;

/// What a file is for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Content {
    Code,
    /// Values and settings, which may control a program.
    Data,
    /// Text for people, and tables.
    Prose,
}

/// Whether the file is text for people. Some files that end in `.txt` are read by a build.
pub fn is_prose(path: &str) -> bool {
    const BUILD_FILES: [&str; 3] = ["cmakelists", "requirements", "constraints"];
    let is_read_by_build = || {
        let path = path.to_lowercase();
        path.ends_with(".txt") && BUILD_FILES.iter().any(|name| path.contains(name))
    };
    FileType::of_path(path).is_some_and(|file_type| file_type.content == Content::Prose) && !is_read_by_build()
}

/// The delimiters of comments and multi-line strings. They are used when the file cannot be parsed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comments {
    /// The markers that start a comment which runs to the end of the line.
    pub line: &'static [&'static str],
    /// Pairs of an opening and a closing delimiter.
    pub block: &'static [(&'static str, &'static str)],
}

impl Comments {
    pub const NONE: Self = Self { line: &[], block: &[] };
    pub const SLASHES: Self = Self { line: &["//"], block: &[("/*", "*/"), ("\"\"\"", "\"\"\"")] };
    pub const HASH: Self = Self { line: &["#"], block: &[("\"\"\"", "\"\"\""), ("'''", "'''")] };
    pub const HASH_OR_SLASHES: Self = Self { line: &["#", "//"], block: &[("/*", "*/")] };
    /// The markers of many languages together, for a file whose comment syntax is not known.
    pub const ANY: Self = Self {
        line: &["#", "//", "--", ";", "%", "*>", "::", "REM ", "rem "],
        block: &[("/*", "*/"), ("<!--", "-->"), ("(*", "*)")],
    };
}

/// How a file embeds the code of another language.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Embedding {
    ScriptTags,
    /// Script tags, and TypeScript between two lines of `---`.
    Astro,
    Notebook,
}

/// What the outline heuristic looks for in a file that is not parsed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TextOutline {
    Nothing,
    Headings,
    /// Definitions that start with a keyword such as `fn` or `class`.
    Keywords,
    /// Keywords, and also shell functions such as `name() {`.
    Shell,
}

/// Whether indentation changes the meaning of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Indentation {
    /// Indentation is only a matter of style.
    Ignored,
    /// The indentation of every line matters, as in YAML.
    OfLines,
    /// Only the first line of each statement matters. Statements are the children of these kinds of node.
    OfStatements(&'static [&'static str]),
}

/// A type of file. Its lists are separated by spaces.
#[derive(Clone, Copy, Debug)]
pub struct FileType {
    pub(crate) content: Content,
    /// The main name, followed by its aliases.
    pub(crate) names: &'static str,
    /// The usual extensions. Those after a `|` are rarer, and other tools may not know them.
    pub(crate) extensions: &'static str,
    /// Whole file names in lower case, such as `makefile`.
    pub(crate) file_names: &'static str,
    /// The programs that a `#!` line may name, without version numbers.
    pub(crate) interpreters: &'static str,
    /// The extensions of the files whose code can call code of this type.
    pub(crate) related_extensions: &'static [&'static str],
    pub(crate) comments: Comments,
    pub(crate) embedding: Option<Embedding>,
    pub(crate) text_outline: TextOutline,
    pub(crate) indentation: Indentation,
    pub(crate) rule_language: Option<SupportLang>,
    pub(crate) ends_lines_at_cr: bool,
}

impl PartialEq for FileType {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

/// The builders that declare file types.
impl FileType {
    pub(crate) const fn code(names: &'static str, extensions: &'static str, comments: Comments) -> Self {
        Self {
            content: Content::Code,
            names,
            extensions,
            file_names: "",
            interpreters: "",
            related_extensions: &[],
            comments,
            embedding: None,
            text_outline: TextOutline::Keywords,
            indentation: Indentation::Ignored,
            rule_language: None,
            ends_lines_at_cr: false,
        }
    }

    pub(crate) const fn data(names: &'static str, extensions: &'static str, comments: Comments) -> Self {
        Self { content: Content::Data, text_outline: TextOutline::Nothing, ..Self::code(names, extensions, comments) }
    }

    pub(crate) const fn prose(names: &'static str, extensions: &'static str) -> Self {
        Self { content: Content::Prose, ..Self::data(names, extensions, Comments::NONE) }
    }

    pub(crate) const fn with_file_names(self, file_names: &'static str) -> Self {
        Self { file_names, ..self }
    }

    pub(crate) const fn with_interpreters(self, interpreters: &'static str) -> Self {
        Self { interpreters, ..self }
    }

    pub(crate) const fn with_related_extensions(self, related_extensions: &'static [&'static str]) -> Self {
        Self { related_extensions, ..self }
    }

    pub(crate) const fn with_embedding(self, embedding: Embedding) -> Self {
        Self { embedding: Some(embedding), ..self }
    }

    pub(crate) const fn with_text_outline(self, text_outline: TextOutline) -> Self {
        Self { text_outline, ..self }
    }

    pub(crate) const fn with_indentation(self, indentation: Indentation) -> Self {
        Self { indentation, ..self }
    }

    /// Lets the scanner run rules on this type. The language's feature of `ast-grep-language` must be enabled in the
    /// workspace's `Cargo.toml`, because ast-grep panics on a language whose feature is off.
    pub(crate) const fn with_rules(self, language: SupportLang) -> Self {
        Self { rule_language: Some(language), ..self }
    }

    /// Declares that a carriage return without a line feed ends a line, and so also ends a line comment.
    pub(crate) const fn with_cr_line_endings(self) -> Self {
        Self { ends_lines_at_cr: true, ..self }
    }
}

impl FileType {
    /// Returns the main name in lower case, such as `python`.
    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub fn content(&self) -> Content {
        self.content
    }

    /// Returns the ast-grep language in which rules for this type are written, if rules are supported.
    pub fn rule_language(&self) -> Option<SupportLang> {
        self.rule_language
    }

    /// Returns the extensions that every tool recognises for this type.
    pub fn usual_extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.extensions.split_whitespace().take_while(|word| *word != "|")
    }

    /// Whether a carriage return without a line feed ends a line.
    pub fn ends_lines_at_cr(&self) -> bool {
        self.ends_lines_at_cr
    }

    /// Whether code of one type can call code of the other, as with JavaScript and TypeScript.
    pub fn is_related_to(&self, other: &Self) -> bool {
        self == other || (!self.related_extensions.is_empty() && self.related_extensions == other.related_extensions)
    }
}
