//! Describes C. C++ builds on this file, so the definitions include the node kinds that only C++ has.

use ast_grep_language::SupportLang;
use tree_sitter::Node;

use super::spec::LanguageSpec;
use crate::conventions::{Conventions, Visibility};
use crate::file_type::{Comments, FileType};
use crate::nodes::{CallNodes, DefinitionNodes, MAX_UNWRAP_DEPTH, Visit, field, last_segment};
use crate::outline::DefinitionKind;
use crate::words::identifiers;

pub(super) const RELATED_EXTENSIONS: &[&str] =
    &["c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "ipp", "m", "mm"];

const FILE_TYPE: FileType = FileType::code("c", "c | h", Comments::SLASHES)
    .with_related_extensions(RELATED_EXTENSIONS)
    .with_rules(SupportLang::C)
    .with_cr_line_endings();

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    local_scope_kinds: &["compound_statement", "parameter_list"],
    keyword_wrapper_kinds: &["field_declaration"],
    conventions: Conventions { visibility, ..Conventions::DEFAULT },
    import_prefixes: &["#include"],
    ..LanguageSpec::new(FILE_TYPE, || tree_sitter_c::LANGUAGE.into(), find_definition, collect_calls)
};

fn find_definition<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    match visit.kind {
        "function_definition" | "declaration" | "field_declaration" => function_or_constant(visit),
        "type_definition" => {
            let body = visit.field("type").and_then(|aliased| field(aliased, "body"));
            Some(DefinitionNodes { kind: DefinitionKind::Type, name: declarator(visit.node)?.name, body })
        }
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => compound_type(visit),
        "alias_declaration" | "concept_definition" => visit.definition(DefinitionKind::Type),
        "namespace_definition" => visit.definition(DefinitionKind::Module),
        "preproc_def" | "preproc_function_def" => visit.definition(DefinitionKind::Macro),
        _ => None,
    }
}

fn function_or_constant<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    let body = visit.field("body");
    // Inside a function, the variable `T value(argument);` looks like a prototype.
    if visit.is_local && body.is_none() {
        return None;
    }
    let declarator = declarator(visit.node)?;
    let name = last_segment(declarator.name)?;
    let kind = if declarator.is_function {
        if declarator.name.kind() == "qualified_identifier" { DefinitionKind::Method } else { DefinitionKind::Function }
    } else if body.is_none() && is_constant(visit, name) {
        DefinitionKind::Constant
    } else {
        return None;
    };
    Some(DefinitionNodes { kind, name, body })
}

fn is_constant(visit: &Visit<'_>, name: Node) -> bool {
    if visit.has_modifier(name, "constexpr") {
        return true;
    }
    // A `const` field has its own value in each object, unless it is also `static`.
    visit.has_modifier(name, "const") && (visit.kind == "declaration" || visit.has_modifier(name, "static"))
}

fn compound_type<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    let name = last_segment(visit.field("name")?)?;
    // `typedef struct s { .. } s;` is listed once, as the typedef.
    let alias = visit.parent.filter(|parent| parent.kind() == "type_definition").and_then(declarator);
    if alias.is_some_and(|alias| visit.text_of(alias.name) == visit.text_of(name)) {
        return None;
    }
    Some(DefinitionNodes { kind: DefinitionKind::Type, name, body: Some(visit.field("body")?) })
}

struct Declarator<'t> {
    name: Node<'t>,
    is_function: bool,
}

/// Unwraps a declarator down to its name. The layer nearest to the name decides what is declared: `*f(void)` is a
/// function, and `(*f)(void)` is a pointer.
fn declarator(declaration: Node<'_>) -> Option<Declarator<'_>> {
    let mut node = field(declaration, "declarator")?;
    let mut is_function = false;
    for _ in 0..MAX_UNWRAP_DEPTH {
        match node.kind() {
            "function_declarator" => is_function = true,
            "pointer_declarator" | "reference_declarator" | "array_declarator" => is_function = false,
            "parenthesized_declarator" | "attributed_declarator" | "init_declarator" => {}
            _ => return Some(Declarator { name: node, is_function }),
        }
        node = field(node, "declarator").or_else(|| node.named_child(0))?;
    }
    None
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    if visit.kind == "call_expression" {
        calls.extend(CallNodes::new(visit.field("function"), visit.node));
    }
}

/// A `static` definition is private to its `.c` file. In a header, every file that includes the header can use it.
fn visibility(path: &str, _name: &str, modifiers: &str) -> Visibility {
    let is_static = identifiers(modifiers).any(|word| word == "static");
    if is_static && path.ends_with(".c") { Visibility::File } else { Visibility::Anywhere }
}
