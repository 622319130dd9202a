//! Describes PHP.

use ast_grep_language::SupportLang;

use super::spec::LanguageSpec;
use crate::file_type::{Comments, FileType};
use crate::module_path::read_class_import;
use crate::nodes::{CallNodes, DefinitionNodes, Visit};
use crate::outline::DefinitionKind;

const FILE_TYPE: FileType = FileType::code("php", "php | phtml", Comments::HASH_OR_SLASHES)
    .with_related_extensions(&["php", "phtml"])
    .with_interpreters("php")
    .with_rules(SupportLang::Php)
    .with_cr_line_endings();

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    keyword_wrapper_kinds: &["const_declaration"],
    annotation_kinds: &["attribute_list"],
    read_import: Some(read_class_import),
    import_prefixes: &["use ", "require"],
    constructor_names: &["__construct"],
    ..LanguageSpec::new(FILE_TYPE, || tree_sitter_php::LANGUAGE_PHP.into(), find_definition, collect_calls)
};

fn find_definition<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    match visit.kind {
        "function_definition" => visit.definition(DefinitionKind::Function),
        "method_declaration" => visit.definition(DefinitionKind::Method),
        "class_declaration" | "interface_declaration" | "trait_declaration" | "enum_declaration" => {
            visit.definition(DefinitionKind::Type)
        }
        "namespace_definition" => visit.definition(DefinitionKind::Module),
        "const_element" => visit.node.named_child(0).map(DefinitionNodes::constant),
        _ => None,
    }
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    let callee = match visit.kind {
        "function_call_expression" => visit.field("function"),
        "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => visit.field("name"),
        "object_creation_expression" => visit.node.named_child(0),
        _ => return,
    };
    calls.extend(CallNodes::new(callee, visit.node));
}
