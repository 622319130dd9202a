//! Tracks fenced code blocks in Markdown, and truncates Markdown without leaving a block open.

/// Whether a point in a Markdown text is inside a fenced code block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fence<'a> {
    /// The indentation and the backticks or tildes that opened the current block. The same text closes it.
    opener: Option<&'a str>,
}

impl<'a> Fence<'a> {
    pub fn is_open(self) -> bool {
        self.opener.is_some()
    }

    /// Returns the state after `line`.
    pub fn after(self, line: &'a str) -> Self {
        let unindented = line.trim_start_matches(' ');
        let indent = line.len() - unindented.len();
        let fence_char = if unindented.starts_with('~') { '~' } else { '`' };
        let rest = unindented.trim_start_matches(fence_char);
        let delimiter = &unindented[..unindented.len() - rest.len()];
        if delimiter.len() < 3 || indent > 3 {
            return self;
        }
        match self.opener {
            // Backticks with another backtick later on the line start inline code, not a block.
            None if fence_char == '~' || !rest.contains('`') => {
                Self { opener: Some(&line[..indent + delimiter.len()]) }
            }
            Some(opener) if delimiter.starts_with(opener.trim_start()) && rest.trim().is_empty() => {
                Self { opener: None }
            }
            _ => self,
        }
    }
}

/// Cuts `text` to the whole lines that fit in `max_bytes`.
/// If it had to cut, it closes an open block and adds an ellipsis.
pub(crate) fn truncate(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.trim_end().to_owned();
    }
    let mut end = 0;
    let mut fence = Fence::default();
    for line in text.split_inclusive('\n') {
        let next = fence.after(line);
        if end + line.len() + next.opener.map_or(0, str::len) > max_bytes {
            break;
        }
        end += line.len();
        fence = next;
    }
    format!("{}{}\n\n…", &text[..end], fence.opener.unwrap_or_default())
}
