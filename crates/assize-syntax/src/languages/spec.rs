//! The description that each language fills in.

use std::borrow::Cow;

use crate::conventions::Conventions;
use crate::file_type::FileType;
use crate::module_path::Imports;
use crate::nodes::{CallNodes, DefinitionNodes, Visit};

/// Returns the definition that the visited node makes, if it makes one.
type DefinitionFinder = for<'t> fn(&Visit<'t>) -> Option<DefinitionNodes<'t>>;

/// Adds the calls that the visited node makes. The walk visits the node's children separately.
type CallCollector = for<'t> fn(&Visit<'t>, &mut Vec<CallNodes<'t>>);

/// Adds the names that one import statement of the file at `path` binds. Returns `None` to give up on the statement.
pub(crate) type ImportReader = fn(path: &str, statement: &str, &mut Imports) -> Option<()>;

/// Everything that Assize knows about a language. [`LanguageSpec::new`] takes the required fields.
///
/// The fields whose names end in `kinds` list node kinds of the grammar, which its `node-types.json` documents.
#[derive(Clone, Copy)]
pub(crate) struct LanguageSpec {
    /// The names, extensions and comment syntax, and the language of the scanner's rules.
    pub file_type: FileType,
    /// Claims a file whose extension belongs to another language, as C++ claims some `.h` files.
    pub claims_file: fn(extension: &str, text: &str) -> bool,
    pub grammar: fn() -> tree_sitter::Language,
    pub find_definition: DefinitionFinder,
    pub collect_calls: CallCollector,
    /// Removes code that cannot define anything, to parse faster when only definitions are wanted. Every line must keep
    /// its number.
    pub skeleton: fn(&str) -> Cow<'_, str>,

    /// Nodes that are not definitions, but whose variables are local. A block is an example.
    pub local_scope_kinds: &'static [&'static str],
    /// Nodes that hold the leading keywords of a definition inside them, such as `export const`.
    pub keyword_wrapper_kinds: &'static [&'static str],
    /// Nodes that count as the start of the definition inside them even from an earlier line, such as `template <T>`.
    pub multi_line_wrapper_kinds: &'static [&'static str],
    /// Attributes that belong to the node after them, such as `#[test]`.
    pub attribute_kinds: &'static [&'static str],
    /// Annotations inside a definition's node that are left out of its signature, such as `@Override`.
    pub annotation_kinds: &'static [&'static str],
    /// Nodes in which text that looks like a call is not a call, such as `#[cfg(all(a, b))]`.
    pub kinds_without_calls: &'static [&'static str],

    /// How names are looked up across files.
    pub conventions: Conventions,
    /// Resolves imported names. Without a reader, imports only count as a hint that two files are related.
    pub read_import: Option<ImportReader>,
    /// The extensions of the files that `read_import` applies to. `None` means all files of this language.
    pub import_extensions: Option<&'static [&'static str]>,

    // The fields below are tried on files of every language, which also covers templates and unknown languages.
    /// The text that an import statement starts with.
    pub import_prefixes: &'static [&'static str],
    /// The method names that mark a constructor. A method that has the name of its type always counts as one.
    pub constructor_names: &'static [&'static str],
    /// Reads the type from the signature of a method that is declared outside its type.
    pub receiver_type: Option<fn(signature: &str) -> Option<&str>>,
    /// Names of test files besides the usual `test_*` and `*_test`: in lower case, without the extension, and with `*`
    /// for any text.
    pub test_files: &'static [&'static str],
}

impl LanguageSpec {
    pub const fn new(
        file_type: FileType,
        grammar: fn() -> tree_sitter::Language,
        find_definition: DefinitionFinder,
        collect_calls: CallCollector,
    ) -> Self {
        Self {
            file_type,
            claims_file: |_, _| false,
            grammar,
            find_definition,
            collect_calls,
            skeleton: |text| Cow::Borrowed(text),
            local_scope_kinds: &[],
            keyword_wrapper_kinds: &[],
            multi_line_wrapper_kinds: &[],
            attribute_kinds: &[],
            annotation_kinds: &[],
            kinds_without_calls: &[],
            conventions: Conventions::DEFAULT,
            read_import: None,
            import_extensions: None,
            import_prefixes: &[],
            constructor_names: &[],
            receiver_type: None,
            test_files: &[],
        }
    }
}
