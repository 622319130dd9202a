//! Describes JavaScript. TypeScript builds on this file, so it includes the node kinds that only TypeScript has.

use ast_grep_language::SupportLang;
use tree_sitter::Node;

use super::spec::LanguageSpec;
use crate::conventions::{Conventions, FolderScope};
use crate::file_type::{Comments, FileType};
use crate::module_path::{Import, Imports, ModulePath, ModuleRoot, add_import_list};
use crate::nodes::{CallNodes, DefinitionNodes, MAX_UNWRAP_DEPTH, Visit, child_of_kind, field, last_segment};
use crate::outline::DefinitionKind;
use crate::paths::folder;
use crate::words::identifiers;

/// The files whose imports are read. These extensions are also removed from the end of an import path.
pub(super) const RELATED_EXTENSIONS: &[&str] =
    &["js", "jsx", "mjs", "cjs", "jsm", "es6", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro"];
const IMPORT_KEYWORDS: [&str; 8] = ["import", "from", "type", "as", "const", "let", "var", "require"];
/// Functions that return a function with the same parameters as their first argument.
const FUNCTION_WRAPPERS: [&str; 5] = ["memo", "forwardRef", "useCallback", "debounce", "throttle"];

const FILE_TYPE: FileType = FileType::code("javascript ecmascript node", "js jsx | mjs cjs es6 jsm", Comments::SLASHES)
    .with_related_extensions(RELATED_EXTENSIONS)
    .with_interpreters("node nodejs qjs zx")
    .with_rules(SupportLang::JavaScript)
    .with_cr_line_endings();

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    local_scope_kinds: &[
        "arrow_function",
        "function_expression",
        "generator_function",
        "class_static_block",
        "for_statement",
        "for_in_statement",
        "while_statement",
        "if_statement",
        "try_statement",
        "switch_statement",
    ],
    keyword_wrapper_kinds: &["export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration"],
    multi_line_wrapper_kinds: &["export_statement"],
    attribute_kinds: &["decorator"],
    annotation_kinds: &["decorator"],
    conventions: Conventions {
        folder_scope: FolderScope::Nothing,
        has_implicit_this: false,
        has_optional_arguments: true,
        ..Conventions::DEFAULT
    },
    read_import: Some(read_import),
    import_extensions: Some(RELATED_EXTENSIONS),
    import_prefixes: &["import ", "require"],
    constructor_names: &["constructor"],
    // Cypress tests are named like `login.cy.js`.
    test_files: &["*.cy"],
    ..LanguageSpec::new(FILE_TYPE, || tree_sitter_javascript::LANGUAGE.into(), find_definition, collect_calls)
};

fn find_definition<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    match visit.kind {
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            visit.definition(DefinitionKind::Function)
        }
        "method_definition" | "method_signature" | "abstract_method_signature" => {
            visit.definition(DefinitionKind::Method)
        }
        "class_declaration" | "abstract_class_declaration" | "interface_declaration" | "enum_declaration" => {
            visit.definition(DefinitionKind::Type)
        }
        "type_alias_declaration" => {
            let body = visit.field("value").filter(|value| value.kind() == "object_type");
            Some(DefinitionNodes { kind: DefinitionKind::Type, name: visit.field("name")?, body })
        }
        "internal_module" | "module" => visit.definition(DefinitionKind::Module),
        "export_statement" => {
            function_or_class(child_of_kind(visit.node, &["default"])?, visit.field("value")?, DefinitionKind::Function)
        }
        "pair" => function_or_class(visit.field("key")?, visit.field("value")?, DefinitionKind::Method),
        "field_definition" => {
            function_or_class(visit.field("property")?, visit.field("value")?, DefinitionKind::Method)
        }
        "public_field_definition" => {
            function_or_class(visit.field("name")?, visit.field("value")?, DefinitionKind::Method)
        }
        "property_signature" if visit.enclosing == Some(DefinitionKind::Type) => {
            let is_function = child_of_kind(visit.field("type")?, &["function_type"]).is_some();
            if is_function { visit.definition(DefinitionKind::Method) } else { None }
        }
        "assignment_expression" => assignment(visit),
        "variable_declarator" => variable(visit),
        _ => None,
    }
}

/// Reads an assignment such as `Cart.prototype.add = function () {}`.
fn assignment<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    let target = visit.field("left")?;
    let value = visit.field("right")?;
    let object = field(target, "object").map_or("", |object| visit.text_of(object));
    let kind = if object == "this" || object.ends_with(".prototype") {
        DefinitionKind::Method
    } else {
        DefinitionKind::Function
    };
    let name = match field(value, "name") {
        // `module.exports = function pay() {}` defines `pay`, not `exports`.
        Some(own_name) if visit.text_of(target) == "module.exports" => own_name,
        _ => last_segment(target)?,
    };
    function_or_class(name, value, kind)
}

/// Reads a variable as a function or class if that is its value. Any other global variable is a constant.
fn variable<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    let name = visit.field("name").filter(|name| name.kind() == "identifier")?;
    if let Some(value) = visit.field("value") {
        let callee = field(value, "function").map_or("", |callee| visit.text_of(callee));
        let value = wrapped_function(value, callee).unwrap_or(value);
        if let Some(definition) = function_or_class(name, value, DefinitionKind::Function) {
            return Some(definition);
        }
        if callee == "require" {
            return None;
        }
    }
    if visit.is_local { None } else { Some(DefinitionNodes::constant(name)) }
}

/// Returns the `f` of a call such as `React.memo(f)`.
fn wrapped_function<'t>(call: Node<'t>, callee: &str) -> Option<Node<'t>> {
    if !FUNCTION_WRAPPERS.contains(&callee.rsplit('.').next()?) {
        return None;
    }
    field(call, "arguments")?.named_child(0)
}

/// Returns a definition of `name` if `value` is a function or a class. A function gets `function_kind`.
fn function_or_class<'t>(
    name: Node<'t>,
    mut value: Node<'t>,
    function_kind: DefinitionKind,
) -> Option<DefinitionNodes<'t>> {
    for _ in 0..MAX_UNWRAP_DEPTH {
        let kind = match value.kind() {
            "arrow_function" | "function_expression" | "generator_function" => function_kind,
            "class" => DefinitionKind::Type,
            "parenthesized_expression" | "as_expression" | "satisfies_expression" => {
                value = value.named_child(0)?;
                continue;
            }
            _ => return None,
        };
        return Some(DefinitionNodes { kind, name, body: field(value, "body") });
    }
    None
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    let callee = match visit.kind {
        "call_expression" => visit.field("function"),
        "new_expression" => visit.field("constructor"),
        "jsx_opening_element" | "jsx_self_closing_element" => {
            visit.field("name").filter(|name| !is_html_tag(visit, *name))
        }
        _ => return,
    };
    calls.extend(CallNodes::new(callee, visit.node));
}

/// In JSX, `<div>` is HTML, and `<Row>` calls a component.
fn is_html_tag(visit: &Visit<'_>, name: Node) -> bool {
    name.kind() == "identifier" && visit.text_of(name).starts_with(char::is_lowercase)
}

/// Reads `import a, { b as c } from './d'` or `const { b: c } = require('./d')`.
fn read_import(path: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    let mut pieces = statement.split(['"', '\'']);
    let bindings = pieces.next()?;
    let module = resolve_module(path, pieces.next()?);
    let (before_braces, in_braces) = bindings.split_once('{').unwrap_or((bindings, ""));
    add_import_list(in_braces.split('}').next()?, &module, imports);
    for local_name in identifiers(before_braces).filter(|word| !IMPORT_KEYWORDS.contains(word)) {
        imports.insert(local_name.to_owned(), Import { module: module.clone(), name: None });
    }
    Some(())
}

/// Resolves the quoted part of an import in the file at `path`.
fn resolve_module(path: &str, specifier: &str) -> ModulePath {
    let specifier = match specifier.rsplit_once('.') {
        Some((rest, extension)) if RELATED_EXTENSIONS.contains(&extension) => rest,
        _ => specifier,
    };
    if let Some(aliased) = specifier.strip_prefix(['@', '~', '#', '$']) {
        // A bundler's alias, such as `@/util`, may point to any folder.
        ModulePath::new(ModuleRoot::Anywhere, aliased.split('/'))
    } else if specifier.starts_with('.') {
        ModulePath::new(ModuleRoot::Top, folder(path).split('/').chain(specifier.split('/')))
    } else {
        ModulePath::new(ModuleRoot::TopOrFolder(Vec::new()), specifier.split('/'))
    }
}
