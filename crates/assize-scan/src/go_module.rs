//! Checks the syntax of `go.mod` and `go.work`. A directive that is not known here may be a new one, so it is no error.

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
