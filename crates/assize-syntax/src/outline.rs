//! The outline of a file: its definitions and calls.

/// The kind of a definition.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum DefinitionKind {
    Function,
    Method,
    /// A class, struct, enum, trait, interface or alias.
    Type,
    Impl,
    Module,
    Constant,
    Macro,
    Heading,
}

impl DefinitionKind {
    /// Returns the kind as a lower-case word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Method => "method",
            Self::Type => "type",
            Self::Impl => "impl",
            Self::Module => "module",
            Self::Constant => "constant",
            Self::Macro => "macro",
            Self::Heading => "heading",
        }
    }

    /// Turns a function into a method if its parent is a type or an `impl` block.
    pub(crate) fn inside(self, parent: Option<Self>) -> Self {
        if self == Self::Function && matches!(parent, Some(Self::Type | Self::Impl)) { Self::Method } else { self }
    }
}

/// A named part of a file. Lines are one-based and inclusive.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Definition {
    pub name: String,
    pub kind: DefinitionKind,
    /// The index of the enclosing definition.
    pub parent: Option<usize>,
    /// The first line, including decorators, attributes and the doc comment.
    pub start_line: u32,
    pub name_line: u32,
    pub signature_end_line: u32,
    pub end_line: u32,
    /// The text up to the body, on one line and truncated to [`crate::MAX_SIGNATURE_CHARS`].
    pub signature: String,
}

impl Definition {
    /// Whether this is a function with no body, such as a prototype or an overload's stub.
    ///
    /// `text` is its lines, from `start_line` to `end_line`.
    pub fn is_stub(&self, text: &str) -> bool {
        if !matches!(self.kind, DefinitionKind::Function | DefinitionKind::Method) {
            return false;
        }
        let mut decorators = text.lines().take(self.name_line.saturating_sub(self.start_line) as usize).map(str::trim);
        if decorators.any(|line| line.starts_with('@') && line.ends_with("overload")) {
            return true;
        }
        let bare = |text: &str| text.replace(|c: char| c.is_whitespace() || ",;:.".contains(c), "");
        self.end_line <= self.signature_end_line + 1 && bare(text).ends_with(&bare(&self.signature))
    }
}

/// A call of a function, method, constructor, macro or JSX component.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Call {
    /// The last segment of the called path.
    pub name: String,
    /// The line of the name.
    pub line: u32,
    /// The last line of the arguments.
    pub end_line: u32,
}

/// What a file defines and calls, in source order.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    /// Empty unless the file was `parsed`.
    pub calls: Vec<Call>,
    /// Whether the outline comes from a syntax tree rather than from the text heuristic.
    pub parsed: bool,
}

impl Outline {
    /// Adds the outline of a later script in the same file. `file_line` maps a line of the script to a line of the file.
    pub(crate) fn append(&mut self, part: Self, file_line: impl Fn(u32) -> u32) {
        let index_offset = self.definitions.len();
        self.definitions.extend(part.definitions.into_iter().map(|found| Definition {
            parent: found.parent.map(|parent| index_offset + parent),
            start_line: file_line(found.start_line),
            name_line: file_line(found.name_line),
            signature_end_line: file_line(found.signature_end_line),
            end_line: file_line(found.end_line),
            ..found
        }));
        let moved = |call: Call| Call { line: file_line(call.line), end_line: file_line(call.end_line), ..call };
        self.calls.extend(part.calls.into_iter().map(moved));
        self.parsed = true;
    }

    /// Returns the innermost definition that contains a line.
    pub fn enclosing(&self, line: u32) -> Option<&Definition> {
        let mut index = self.definitions.partition_point(|found| found.start_line <= line).checked_sub(1)?;
        loop {
            let definition = self.definitions.get(index)?;
            if line <= definition.end_line {
                return Some(definition);
            }
            index = definition.parent.filter(|&parent| parent < index)?;
        }
    }
}

/// Converts a zero-based row to a one-based line number.
pub(crate) fn line_number(row: usize) -> u32 {
    u32::try_from(row + 1).unwrap_or(u32::MAX)
}
