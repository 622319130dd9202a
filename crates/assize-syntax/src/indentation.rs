//! Measures indentation in the languages where it changes the meaning of the code.

use crate::file_type::{FileType, Indentation};
use crate::parse;

/// Returns, for each line, the indentation of the statement that the line belongs to.
///
/// Returns `None` if indentation is only a matter of style in the file's language, or if the file cannot be parsed.
pub fn statement_indents(path: &str, text: &str) -> Option<Vec<usize>> {
    let file_type = FileType::of_path(path).or_else(|| FileType::of_shebang(text))?;
    let block_kinds = match file_type.indentation {
        Indentation::Ignored => return None,
        Indentation::OfLines => return Some(line_indents(text)),
        Indentation::OfStatements(block_kinds) => block_kinds,
    };
    let tree = parse::within_limits(file_type.grammar()?, text)?;
    let line_indents = line_indents(text);
    let mut indents = line_indents.clone();
    // An outer statement is visited first, so the statements inside it overwrite their own lines.
    parse::visit(tree.root_node(), |node, parent| {
        let is_statement = parent.is_some_and(|parent| block_kinds.contains(&parent.kind())) && !node.is_extra();
        if is_statement {
            let first_row = node.start_position().row;
            let last_row = node.end_position().row;
            let statement_indent = line_indents.get(first_row).copied().unwrap_or_default();
            for indent in indents.iter_mut().take(last_row + 1).skip(first_row) {
                *indent = statement_indent;
            }
        }
        true
    });
    Some(indents)
}

fn line_indents(text: &str) -> Vec<usize> {
    text.lines().map(|line| line.chars().take_while(|c| c.is_whitespace()).count()).collect()
}
