//! Describes Ruby.

use ast_grep_language::SupportLang;

use super::spec::LanguageSpec;
use crate::conventions::Conventions;
use crate::file_type::{Comments, FileType};
use crate::nodes::{CallNodes, DefinitionNodes, Visit, child_of_kind, last_segment};
use crate::outline::DefinitionKind;

const FILE_TYPE: FileType = FileType::code("ruby", "rb | rake gemspec rbw ru", Comments::HASH)
    .with_file_names("gemfile rakefile")
    .with_related_extensions(&["rb", "rake", "gemspec", "erb"])
    .with_interpreters("ruby jruby")
    .with_rules(SupportLang::Ruby);

pub(super) static SPEC: LanguageSpec = LanguageSpec {
    conventions: Conventions { has_optional_parentheses: true, ..Conventions::DEFAULT },
    import_prefixes: &["require"],
    constructor_names: &["initialize"],
    ..LanguageSpec::new(FILE_TYPE, || tree_sitter_ruby::LANGUAGE.into(), find_definition, collect_calls)
};

fn find_definition<'t>(visit: &Visit<'t>) -> Option<DefinitionNodes<'t>> {
    let kind = match visit.kind {
        "method" => DefinitionKind::Function,
        "singleton_method" => DefinitionKind::Method,
        "class" => DefinitionKind::Type,
        "module" => DefinitionKind::Module,
        "assignment" => {
            return visit.field("left").filter(|left| left.kind() == "constant").map(DefinitionNodes::constant);
        }
        _ => return None,
    };
    let name = visit.field("name")?;
    // An empty definition has no body node, so its signature ends before `end`.
    let body = visit.field("body").or_else(|| child_of_kind(visit.node, &["end"]));
    Some(DefinitionNodes { kind, name: last_segment(name).unwrap_or(name), body })
}

fn collect_calls<'t>(visit: &Visit<'t>, calls: &mut Vec<CallNodes<'t>>) {
    if visit.kind != "call" {
        return;
    }
    let method = visit.field("method");
    // `Cart.new` also counts as a call of `Cart`.
    if method.is_some_and(|method| visit.text_of(method) == "new") {
        calls.extend(CallNodes::new(visit.field("receiver"), visit.node));
    }
    // A call's node includes its block, which may be long, so the call ends with its arguments.
    calls.extend(CallNodes::new(method, visit.field("arguments").unwrap_or(visit.node)));
}
