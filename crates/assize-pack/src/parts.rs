//! Splits a file into its definitions, each of which a summary can show as a signature or in full.

use assize_core::Redacted;
use assize_syntax::{Definition, DefinitionKind, definitions};

/// A longer function is never shown in full. The functions inside it can be shown separately.
const MAX_FUNCTION_BYTES: usize = 16 << 10;
/// How many levels of enclosing definitions are considered.
const MAX_DEPTH: usize = 4;

/// One definition in a file.
#[derive(Clone)]
pub(crate) struct Part {
    /// The name that is matched against the brief. It starts with the name of the enclosing definition, if any.
    pub(crate) name: String,
    /// The definition's line in a summary: its line number, indentation for its depth, and its signature.
    pub(crate) signature: Redacted,
    /// The full text, which can replace `signature`. Only a function or a constant has one, unless another part's body
    /// already contains it.
    pub(crate) body: Option<Redacted>,
    /// Whether the definition is inside one that is called `test` or `tests`.
    pub(crate) is_test: bool,
}

impl Part {
    /// Recovers a part from an item in the summary of an existing pack. An item of several lines is a body.
    pub(crate) fn from_summary_item(item: &Redacted) -> Self {
        let signature = item.part(0..item.find('\n').unwrap_or(item.len()));
        let body = (signature.len() < item.len()).then(|| item.clone());
        Self { name: signature.to_string(), signature, body, is_test: false }
    }
}

pub(crate) fn parse_parts(path: &str, text: &Redacted) -> Vec<Part> {
    let definitions = definitions(path, text);
    let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
    let line_starts: Vec<usize> = std::iter::once(0).chain(after_newlines).collect();
    let offset_of = |line: u32| line_starts.get(line.saturating_sub(1) as usize).copied().unwrap_or(text.len());

    let mut parts = Vec::new();
    let mut last_body_line = 0;
    for (index, definition) in definitions.iter().enumerate() {
        let bytes = offset_of(definition.start_line)..offset_of(definition.end_line + 1);
        let is_inside_a_body = definition.start_line <= last_body_line;
        let mut body = None;
        if can_have_body(&definitions, index) && bytes.len() <= MAX_FUNCTION_BYTES && !is_inside_a_body {
            let mut numbered = Redacted::new(&format!("{} ", definition.start_line));
            numbered.push(&text.part(bytes));
            body = Some(numbered);
            last_body_line = definition.end_line;
        }
        let enclosing = enclosing_names(&definitions, definition);
        let indent = "  ".repeat(enclosing.len());
        parts.push(Part {
            name: match enclosing.first() {
                Some(parent) => format!("{parent} {}", definition.name),
                None => definition.name.clone(),
            },
            signature: Redacted::new(&format!("{} {indent}{}", definition.name_line, definition.signature)),
            body,
            is_test: enclosing.iter().any(|name| matches!(*name, "tests" | "test")),
        });
    }
    parts
}

/// Whether the definition at `index` is a function, or a constant that has no definitions inside it.
fn can_have_body(definitions: &[Definition], index: usize) -> bool {
    match definitions[index].kind {
        DefinitionKind::Function | DefinitionKind::Method | DefinitionKind::Macro => true,
        DefinitionKind::Constant => definitions.get(index + 1).is_none_or(|next| next.parent != Some(index)),
        _ => false,
    }
}

/// Returns the names of the definitions that enclose `definition`, innermost first.
fn enclosing_names<'d>(definitions: &'d [Definition], definition: &Definition) -> Vec<&'d str> {
    let parents = std::iter::successors(definition.parent, |parent| definitions.get(*parent)?.parent);
    parents.take(MAX_DEPTH).map(|parent| definitions[parent].name.as_str()).collect()
}
