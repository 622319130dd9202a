//! Describes C#.

use ast_grep_language::SupportLang;

use super::java::constant_field;
use super::spec::LanguageSpec;
use crate::file_type::{Comments, FileType};
use crate::nodes::{CallNodes, DefinitionNodes, Visit};
use crate::outline::DefinitionKind;

const FILE_TYPE: FileType = FileType::code("csharp c# c-sharp c_sharp", "cs | csx", Comments::SLASHES)
    .with_related_extensions(&["cs", "cshtml", "razor"])
    .with_rules(SupportLang::CSharp)
    .with_cr_line_endings();

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    keyword_wrapper_kinds: &["field_declaration", "variable_declaration"],
    annotation_kinds: &["attribute_list"],
    import_prefixes: &["using "],
    ..LanguageSpec::new(FILE_TYPE, || tree_sitter_c_sharp::LANGUAGE.into(), find_definition, collect_calls)
};

fn find_definition<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    match visit.kind {
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "struct_declaration"
        | "delegate_declaration" => visit.definition(DefinitionKind::Type),
        "method_declaration" | "constructor_declaration" | "destructor_declaration" => {
            visit.definition(DefinitionKind::Method)
        }
        "local_function_statement" => visit.definition(DefinitionKind::Function),
        "operator_declaration" => Some(DefinitionNodes {
            kind: DefinitionKind::Method,
            name: visit.field("operator")?,
            body: visit.field("body"),
        }),
        "property_declaration" => {
            let body = visit.field("accessors").or_else(|| visit.field("value"));
            Some(DefinitionNodes { kind: DefinitionKind::Method, name: visit.field("name")?, body })
        }
        "namespace_declaration" | "file_scoped_namespace_declaration" => visit.definition(DefinitionKind::Module),
        "field_declaration" if !visit.is_local => constant_field(visit),
        _ => None,
    }
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    let callee = match visit.kind {
        "invocation_expression" => visit.field("function"),
        "object_creation_expression" => visit.field("type"),
        _ => return,
    };
    calls.extend(CallNodes::new(callee, visit.node));
}
