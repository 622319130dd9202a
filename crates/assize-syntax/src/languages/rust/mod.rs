//! Describes Rust.

mod skeleton;

use ast_grep_language::SupportLang;
use tree_sitter::Node;

use super::spec::LanguageSpec;
use crate::conventions::{Conventions, FolderScope};
use crate::file_type::{Comments, FileType};
use crate::module_path::{Import, Imports, ModulePath, ModuleRoot};
use crate::nodes::{CallNodes, DefinitionNodes, Visit, last_segment};
use crate::outline::DefinitionKind;
use crate::paths::{folder, stem};
use crate::words::identifiers;

/// How many levels of braces in one `use` statement are expanded.
const MAX_USE_DEPTH: usize = 8;

const FILE_TYPE: FileType = FileType::code("rust", "rs", Comments::SLASHES)
    .with_related_extensions(&["rs"])
    .with_interpreters("cargo rust-script")
    .with_rules(SupportLang::Rust);

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    skeleton: |text| skeleton::skeleton(text).into(),
    local_scope_kinds: &["block"],
    keyword_wrapper_kinds: &["field_declaration"],
    attribute_kinds: &["attribute_item"],
    kinds_without_calls: &["attribute_item"],
    conventions: Conventions { folder_scope: FolderScope::Methods, has_implicit_this: false, ..Conventions::DEFAULT },
    read_import: Some(read_import),
    import_prefixes: &[
        "use ",
        "pub use ",
        "pub(crate) use ",
        "pub(super) use ",
        "mod ",
        "pub mod ",
        "pub(crate) mod ",
        "pub(super) mod ",
    ],
    ..LanguageSpec::new(FILE_TYPE, || tree_sitter_rust::LANGUAGE.into(), find_definition, collect_calls)
};

fn find_definition<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    match visit.kind {
        "function_item" | "function_signature_item" => visit.definition(DefinitionKind::Function),
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item" | "associated_type" => {
            // The fields of a tuple struct are its constructor's parameters, so they stay in the signature.
            let body = visit.field("body").filter(|body| body.kind() != "ordered_field_declaration_list");
            Some(DefinitionNodes { kind: DefinitionKind::Type, name: visit.field("name")?, body })
        }
        "mod_item" => visit.definition(DefinitionKind::Module),
        "const_item" | "static_item" if !visit.is_local => visit.definition(DefinitionKind::Constant),
        "macro_definition" => visit.definition(DefinitionKind::Macro),
        "impl_item" => {
            let target = visit.field("type")?;
            let name = last_segment(target).unwrap_or(target);
            Some(DefinitionNodes { kind: DefinitionKind::Impl, name, body: visit.field("body") })
        }
        _ => None,
    }
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    let callee = match visit.kind {
        "call_expression" => visit.field("function"),
        "macro_invocation" => visit.field("macro"),
        "struct_expression" => visit.field("name"),
        "token_tree" | "token_repetition" => return collect_calls_in_macro(visit.node, calls),
        _ => return,
    };
    calls.extend(CallNodes::new(callee, visit.node));
}

/// The grammar leaves a macro's arguments as tokens. Among them, a call is `name(..)`, `name::<T>(..)` or `name![..]`.
fn collect_calls_in_macro<'t>(tokens: Node<'t>, calls: &mut Vec<CallNodes<'t>>) {
    let mut pending_name = None;
    let mut previous_kind = "";
    let mut generic_depth = 0_usize;
    for token in tokens.children(&mut tokens.walk()) {
        let kind = token.kind();
        if generic_depth > 0 {
            match kind {
                "<" => generic_depth += 1,
                ">" | ">>" => generic_depth = generic_depth.saturating_sub(kind.len()),
                _ => {}
            }
        } else {
            match kind {
                "<" if previous_kind == "::" => generic_depth = 1,
                "identifier" if !matches!(previous_kind, "fn" | "struct") => pending_name = Some(token),
                "!" | "::" => {}
                "token_tree" if previous_kind == "!" || token.child(0).is_some_and(|open| open.kind() == "(") => {
                    if let Some(name) = pending_name.take() {
                        calls.push(CallNodes { name, end: token });
                    }
                }
                _ => pending_name = None,
            }
        }
        previous_kind = kind;
    }
}

/// Reads a statement such as `use crate::pay::{self, card::Card as C};` or `mod pay;`.
fn read_import(path: &str, statement: &str, imports: &mut Imports) -> Option<()> {
    if let Some((_, name)) = statement.trim_end().strip_suffix(';').and_then(|code| code.split_once("mod "))
        && !statement.contains("use ")
    {
        // The modules of a crate's root are beside it, and not in a folder of its name.
        let is_crate_root = matches!(stem(path), "main" | "build");
        let module = if is_crate_root { ModulePath::of_parent_folder(path) } else { ModulePath::of_file(path) };
        imports.insert(name.to_owned(), Import { module, name: Some(name.to_owned()) });
        return Some(());
    }
    let use_tree = statement.split_once("use ")?.1.split(';').next()?;
    let mut items = Vec::new();
    expand_braces("", use_tree, 0, &mut items);
    for item in &items {
        let (full_name, alias) = item.split_once(" as ").unwrap_or((item, ""));
        let mut parts: Vec<&str> = identifiers(full_name).collect();
        if item.ends_with('*') {
            imports.insert(item.clone(), Import { module: resolve_module(path, &parts), name: None });
            continue;
        }
        parts.pop_if(|last| *last == "self");
        let name = parts.pop()?;
        let local_name = identifiers(alias).next().unwrap_or(name);
        let import = Import { module: resolve_module(path, &parts), name: Some(name.to_owned()) };
        imports.insert(local_name.to_owned(), import);
    }
    Some(())
}

/// Resolves the parts of a Rust path that appears in the file at `path`.
fn resolve_module(path: &str, parts: &[&str]) -> ModulePath {
    let as_folders =
        parts.iter().filter(|part| **part != "self").map(|part| if *part == "super" { ".." } else { part });
    match parts {
        ["crate", rest @ ..] => {
            let crate_root = path.rsplit_once("src/").map_or(folder(path), |(root, _)| root);
            ModulePath::new(ModuleRoot::Top, crate_root.split('/').chain(rest.iter().copied()))
        }
        ["self" | "super", ..] => {
            let own_module = ModulePath::of_file(path);
            ModulePath::new(ModuleRoot::Top, own_module.parts.iter().map(String::as_str).chain(as_folders))
        }
        ["std" | "core" | "alloc", ..] => ModulePath::external(),
        _ => ModulePath::new(ModuleRoot::Anywhere, as_folders),
    }
}

/// Expands `a::{b, c::{d}}` into the items `a::b` and `a::c::d`.
fn expand_braces(prefix: &str, list: &str, depth: usize, items: &mut Vec<String>) {
    if depth >= MAX_USE_DEPTH {
        return;
    }
    let mut open_braces = 0_usize;
    let is_top_level_comma = |c| {
        match c {
            '{' => open_braces += 1,
            '}' => open_braces = open_braces.saturating_sub(1),
            _ => {}
        }
        c == ',' && open_braces == 0
    };
    for item in list.split(is_top_level_comma).map(str::trim).filter(|item| !item.is_empty()) {
        match item.strip_suffix('}').and_then(|item| item.split_once('{')) {
            Some((head, inner)) => expand_braces(&format!("{prefix}{head}"), inner, depth + 1, items),
            None => items.push(format!("{prefix}{item}")),
        }
    }
}
