//! Describes Java.

use ast_grep_language::SupportLang;

use super::spec::LanguageSpec;
use crate::file_type::{Comments, FileType};
use crate::module_path::read_class_import;
use crate::nodes::{CallNodes, DefinitionNodes, Visit, child_of_kind, field};
use crate::outline::DefinitionKind;

const FILE_TYPE: FileType = FileType::code("java", "java", Comments::SLASHES)
    .with_related_extensions(&["java", "kt", "kts", "scala", "groovy"])
    .with_interpreters("java jbang")
    .with_rules(SupportLang::Java)
    .with_cr_line_endings();

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    keyword_wrapper_kinds: &["field_declaration", "constant_declaration"],
    annotation_kinds: &["annotation", "marker_annotation"],
    read_import: Some(read_class_import),
    import_prefixes: &["import "],
    ..LanguageSpec::new(FILE_TYPE, || tree_sitter_java::LANGUAGE.into(), find_definition, collect_calls)
};

fn find_definition<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    match visit.kind {
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => visit.definition(DefinitionKind::Type),
        "method_declaration"
        | "constructor_declaration"
        | "compact_constructor_declaration"
        | "annotation_type_element_declaration" => visit.definition(DefinitionKind::Method),
        "field_declaration" | "constant_declaration" if !visit.is_local => constant_field(visit),
        _ => None,
    }
}

/// Reads a constant field of Java or C#: one that is in an interface, `const`, `static final` or `static readonly`.
pub(super) fn constant_field<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    let variables = child_of_kind(visit.node, &["variable_declaration"]).unwrap_or(visit.node);
    let name = field(child_of_kind(variables, &["variable_declarator"])?, "name")?;
    let has = |modifier| visit.has_modifier(name, modifier);
    let is_static_final = has("static") && (has("final") || has("readonly"));
    let is_constant = visit.kind == "constant_declaration" || has("const") || is_static_final;
    is_constant.then_some(DefinitionNodes::constant(name))
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    let callee = match visit.kind {
        "method_invocation" => visit.field("name"),
        "object_creation_expression" => visit.field("type"),
        "method_reference" => visit.node.children(&mut visit.node.walk()).last(),
        _ => return,
    };
    calls.extend(CallNodes::new(callee, visit.node));
}
