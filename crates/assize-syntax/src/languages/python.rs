//! Describes Python.

use ast_grep_language::SupportLang;

use super::spec::LanguageSpec;
use crate::conventions::{Conventions, FolderScope};
use crate::file_type::{Comments, FileType, Indentation};
use crate::module_path::{Import, Imports, ModulePath, ModuleRoot, add_import_list};
use crate::nodes::{CallNodes, DefinitionNodes, Visit, field, last_segment};
use crate::outline::DefinitionKind;
use crate::paths::folder;
use crate::words::identifiers;

const FILE_TYPE: FileType =
    FileType::code("python python2 python3 ipython ipython3", "py | pyi pyw py3 wsgi bzl bazel", Comments::HASH)
        .with_file_names("sconstruct sconscript")
        .with_related_extensions(&["py", "pyi", "pyw"])
        .with_interpreters("python pythonw platform-python pypy ipython uv pipx")
        .with_indentation(Indentation::OfStatements(&["module", "block"]))
        .with_rules(SupportLang::Python)
        .with_cr_line_endings();

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    multi_line_wrapper_kinds: &["decorated_definition"],
    attribute_kinds: &["decorator"],
    annotation_kinds: &["decorator"],
    conventions: Conventions { folder_scope: FolderScope::Nothing, has_implicit_this: false, ..Conventions::DEFAULT },
    read_import: Some(read_import),
    import_prefixes: &["import ", "from "],
    constructor_names: &["__init__", "__new__"],
    test_files: &["conftest"],
    ..LanguageSpec::new(FILE_TYPE, || tree_sitter_python::LANGUAGE.into(), find_definition, collect_calls)
};

fn find_definition<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    match visit.kind {
        "function_definition" => visit.definition(DefinitionKind::Function),
        "class_definition" => visit.definition(DefinitionKind::Type),
        "type_alias_statement" => {
            let name = last_segment(visit.field("left")?.named_child(0)?)?;
            Some(DefinitionNodes { kind: DefinitionKind::Type, name, body: None })
        }
        "assignment" if !visit.is_local => assignment(visit),
        _ => None,
    }
}

/// Reads an assigned lambda as a function. A module's variables and a class's upper-case attributes are constants.
fn assignment<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    let name = visit.field("left").filter(|left| left.kind() == "identifier")?;
    if let Some(lambda) = visit.field("right").filter(|value| value.kind() == "lambda") {
        return Some(DefinitionNodes { kind: DefinitionKind::Function, name, body: field(lambda, "body") });
    }
    let is_constant = visit.enclosing.is_none() || !visit.text_of(name).contains(char::is_lowercase);
    is_constant.then_some(DefinitionNodes::constant(name))
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    let callee = match visit.kind {
        "call" => visit.field("function"),
        "decorator" => visit.node.named_child(0),
        _ => return,
    };
    calls.extend(CallNodes::new(callee, visit.node));
}

/// Reads `from .a.b import c, d as e` or `import a.b, c as d`.
fn read_import(path: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    if let Some((source, list)) = statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import")) {
        let source = source.trim();
        let name = source.trim_start_matches('.');
        let module = match source.len() - name.len() {
            0 => absolute_module(path, name),
            leading_dots => relative_module(path, leading_dots, name),
        };
        add_import_list(list, &module, imports);
        if list.trim() == "*" {
            imports.insert("*".to_owned(), Import { module, name: None });
        }
        return Some(());
    }
    for item in statement.strip_prefix("import ")?.split(',') {
        let module = absolute_module(path, item.split_whitespace().next()?);
        let local_name = identifiers(item).next_back()?;
        imports.insert(local_name.to_owned(), Import { module, name: None });
    }
    Some(())
}

/// Python also searches the folder of the running script, so an absolute import may name a file beside the importer.
fn absolute_module(path: &str, name: &str) -> ModulePath {
    let own_folder = ModulePath::of_parent_folder(path).parts;
    ModulePath::new(ModuleRoot::TopOrFolder(own_folder), name.split('.'))
}

/// One leading dot means the importer's folder, and each further dot goes one folder up.
fn relative_module(path: &str, leading_dots: usize, name: &str) -> ModulePath {
    let upwards = std::iter::repeat_n("..", leading_dots - 1);
    ModulePath::new(ModuleRoot::Top, folder(path).split('/').chain(upwards).chain(name.split('.')))
}
