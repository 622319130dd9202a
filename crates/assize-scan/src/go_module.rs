//! Reads `go.mod` and `go.work`. A directive that is not known here may be a new one, so it is no error.

use std::collections::BTreeMap;

/// Returns the version of each required module, or what replaces the module.
pub(crate) fn requirements(text: &str) -> BTreeMap<String, String> {
    let mut versions = BTreeMap::new();
    let mut replacements = Vec::new();
    let mut open_block = None;
    for line in text.lines() {
        let line = line.split("//").next().unwrap_or_default().replace('(', " (").replace('"', "");
        let words: Vec<String> = open_block.iter().cloned().chain(line.split_whitespace().map(str::to_owned)).collect();
        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [directive, "("] => open_block = Some((*directive).to_owned()),
            [_, ")"] => open_block = None,
            ["require", name, version] => {
                versions.insert((*name).to_owned(), (*version).to_owned());
            }
            ["replace", name, "=>", new @ ..] => replacements.push(((*name).to_owned(), None, new.join(" "))),
            ["replace", name, old, "=>", new @ ..] => {
                replacements.push(((*name).to_owned(), Some((*old).to_owned()), new.join(" ")));
            }
            _ => {}
        }
    }
    for (name, old, new) in replacements {
        if let Some(version) = versions.get_mut(&name)
            && old.is_none_or(|old| old == *version)
        {
            *version = format!("replaced by {new}");
        }
    }
    versions
}

/// Returns the line of the first error.
pub(crate) fn first_error(text: &str) -> Option<u32> {
    let mut open_block: Option<(&str, u32)> = None;
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split("//").next().unwrap_or_default().trim();
        if line.is_empty() {
            continue;
        }
        let (directive, rest) = match open_block {
            Some((directive, _)) => (directive, line),
            None => line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len())),
        };
        match rest.trim() {
            "(" if open_block.is_none() => open_block = Some((directive, number)),
            ")" if open_block.is_some() => open_block = None,
            "()" | "( )" if open_block.is_none() => {}
            arguments if is_valid(directive, arguments) => {}
            _ => return Some(number),
        }
    }
    open_block.map(|(_, line)| line)
}

fn is_valid(directive: &str, arguments: &str) -> bool {
    // Between quotes a path may have any character.
    if arguments.contains(['"', '`']) {
        return true;
    }
    if arguments.contains(['(', ')']) {
        return false;
    }
    let words: Vec<&str> = arguments.split_whitespace().collect();
    match directive {
        "module" | "go" | "toolchain" | "use" => words.len() == 1,
        "require" | "exclude" => words.len() == 2,
        "replace" => matches!(words[..], [_, "=>", _] | [_, "=>", _, _] | [_, _, "=>", _] | [_, _, "=>", _, _]),
        _ => !words.is_empty() && directive.bytes().all(|byte| byte.is_ascii_lowercase()),
    }
}
