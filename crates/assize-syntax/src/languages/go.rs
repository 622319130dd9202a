//! Describes Go.

use ast_grep_language::SupportLang;

use super::spec::LanguageSpec;
use crate::conventions::{Conventions, FolderScope, Visibility};
use crate::file_type::{Comments, FileType};
use crate::module_path::{Import, Imports, ModulePath, ModuleRoot};
use crate::nodes::{CallNodes, DefinitionNodes, Visit, child_of_kind};
use crate::outline::DefinitionKind;
use crate::variable_types::{Construction, TypeName, after_name, annotated_type, assigned_value};
use crate::words::identifiers;

/// The packages of the standard library that have subpackages, such as the `net` of `net/http`.
const STANDARD_PARENT_PACKAGES: &str = "archive compress container crypto database debug encoding go hash html image \
    io log math mime net os path regexp runtime sync testing text time unicode";

const FILE_TYPE: FileType =
    FileType::code("go golang", "go", Comments::SLASHES).with_related_extensions(&["go"]).with_rules(SupportLang::Go);

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    local_scope_kinds: &["block"],
    keyword_wrapper_kinds: &["type_declaration", "const_declaration", "var_declaration", "field_declaration"],
    conventions: Conventions {
        folder_scope: FolderScope::Package,
        folder_is_module: true,
        has_implicit_this: false,
        visibility,
        declared_type,
        ..Conventions::DEFAULT
    },
    read_import: Some(read_import),
    import_prefixes: &["import "],
    receiver_type: Some(receiver_type),
    ..LanguageSpec::new(FILE_TYPE, || tree_sitter_go::LANGUAGE.into(), find_definition, collect_calls)
};

fn find_definition<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    match visit.kind {
        "function_declaration" => visit.definition(DefinitionKind::Function),
        "method_declaration" | "method_elem" => visit.definition(DefinitionKind::Method),
        "type_spec" | "type_alias" => {
            let body = visit.field("type").and_then(|node| child_of_kind(node, &["field_declaration_list", "{"]));
            Some(DefinitionNodes { kind: DefinitionKind::Type, name: visit.field("name")?, body })
        }
        "const_spec" | "var_spec" if !visit.is_local => visit.definition(DefinitionKind::Constant),
        _ => None,
    }
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    let callee = match visit.kind {
        "call_expression" => visit.field("function"),
        "composite_literal" => visit.field("type"),
        _ => return,
    };
    calls.extend(CallNodes::new(callee, visit.node));
}

/// Reads `import "a/b"`, `import alias "a/b"`, or a list of such lines in parentheses.
fn read_import(_path: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    for line in statement.lines() {
        let Some((alias, rest)) = line.trim_start_matches("import ").split_once('"') else { continue };
        let package = rest.split('"').next()?;
        // Many packages may be imported as `_`, for their effects alone.
        let alias = identifiers(alias).find(|alias| *alias != "_");
        let local_name = alias.or_else(|| package.rsplit('/').find(|part| !is_version(part)))?;
        let module = if is_standard_library(package) {
            ModulePath::external()
        } else {
            ModulePath::new(ModuleRoot::AboveRepository, package.split('/'))
        };
        imports.insert(local_name.to_owned(), Import { module, name: None });
    }
    Some(())
}

/// Whether a part of an import path is a major version, such as the `v2` of `example.com/shop/v2`.
fn is_version(part: &str) -> bool {
    part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
}

fn is_standard_library(package: &str) -> bool {
    match package.split_once('/') {
        Some((first, _)) => STANDARD_PARENT_PACKAGES.split(' ').any(|standard| standard == first),
        None => true,
    }
}

/// Only a name that starts with a capital letter is exported from its package.
fn visibility(_path: &str, name: &str, _modifiers: &str) -> Visibility {
    if name.starts_with(char::is_uppercase) { Visibility::Anywhere } else { Visibility::Folder }
}

/// Reads the `T` of `func (t *T) name()`.
fn receiver_type(signature: &str) -> Option<&str> {
    let receiver = signature.strip_prefix("func (")?.split([')', '[']).next()?;
    identifiers(receiver).next_back()
}

/// Reads the type in `c := NewCart()`, `var c Cart`, a parameter or a struct field.
fn declared_type<'t>(before: &'t str, after: &'t str) -> Option<TypeName<'t>> {
    let rest = after_name(after);
    if let Some(value) = assigned_value(rest) {
        return constructed_type(value);
    }
    let before = before.trim_end();
    let starts_declaration = before.is_empty() || before.ends_with(['(', ',']) || before.ends_with("var");
    if starts_declaration && after.starts_with([' ', '\t']) { annotated_type(rest) } else { None }
}

/// Reads the `T` of `&T{}` or `NewT()`.
fn constructed_type(value: &str) -> Option<TypeName<'_>> {
    let Construction { mut parts, is_literal, .. } = Construction::read(value);
    let last = parts.pop()?;
    let name = if is_literal { last } else { last.strip_prefix("New").or_else(|| last.strip_prefix("new"))? };
    (!name.is_empty()).then(|| TypeName { package: parts.pop(), name })
}
