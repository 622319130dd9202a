//! A simple shell command, and the quoting that turns its words back into text.

use crate::paths::file_name;

/// The word that replaces a command substitution, whose output is not known.
pub(super) const SUBSTITUTION: &str = "$(...)";

/// The operator after a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Operator {
    /// `&`, a line break or the end of the script.
    #[default]
    Sequence,
    Semicolon,
    And,
    Or,
    Pipe,
}

/// A simple command with its quotes removed. Expansions stay in the words as `$NAME` or [`SUBSTITUTION`].
#[derive(Clone, Debug, Default)]
pub(super) struct Command {
    pub words: Vec<String>,
    /// The `NAME=VALUE` words before the program.
    pub assignments: Vec<String>,
    /// The files that `<` reads.
    pub reads: Vec<String>,
    /// The files that `>` and `>>` write.
    pub writes: Vec<String>,
    /// The standard input if it is literal text: a here-document, a here-string or the output of `echo`.
    pub input: String,
    /// The names of the variables that the command expands.
    pub variables: Vec<String>,
    pub operator: Operator,
    /// Whether the command's output becomes part of another command, as in `$(date)`.
    pub is_substituted: bool,
    /// Whether the command runs on another machine or in a container.
    pub is_remote: bool,
}

impl Command {
    /// Returns the program's name without its folder.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| file_name(word))
    }

    pub fn args(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Returns the arguments that do not start with `-`.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.args().iter().map(String::as_str).filter(|arg| !arg.starts_with('-'))
    }

    /// Whether the program is one of the space-separated `programs`.
    pub fn runs(&self, programs: &str) -> bool {
        is_listed(programs, self.program())
    }

    /// Whether the command is `git` with this subcommand as its first operand.
    pub fn runs_git(&self, subcommand: &str) -> bool {
        self.runs("git") && self.operands().next() == Some(subcommand)
    }

    /// Whether one of the `|`-separated flags is given. A one-letter flag also counts in a cluster, as `-f` in `-rf`.
    pub fn has_flag(&self, flags: &str) -> bool {
        self.args().iter().any(|arg| flags.split('|').any(|flag| sets_flag(arg, flag)))
    }

    /// Returns each argument together with the argument before it, which is empty for the first.
    pub fn args_with_previous(&self) -> impl Iterator<Item = (&str, &str)> {
        let args = self.args().iter().map(String::as_str);
        std::iter::once("").chain(args.clone()).zip(args)
    }

    /// Returns the command as it would be typed.
    pub fn text(&self) -> String {
        quote(&self.words)
    }
}

fn sets_flag(arg: &str, flag: &str) -> bool {
    if flag == "--" {
        return arg == flag;
    }
    if let Some(letter) = flag.strip_prefix('-')
        && letter.len() == 1
        && let Some(cluster) = arg.strip_prefix('-')
    {
        return cluster.bytes().all(|byte| byte.is_ascii_alphanumeric()) && cluster.contains(letter);
    }
    let Some(rest) = arg.strip_prefix(flag) else { return false };
    // `--dry-run=client` sets the flag, and `--dry-run=none` does not.
    rest.is_empty() || rest.strip_prefix('=').is_some_and(|value| !is_listed("false none", value))
}

/// Whether `word` is in a space-separated list.
pub(super) fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Whether a word has the form `NAME=VALUE`.
pub(super) fn is_assignment(word: &str) -> bool {
    let Some((name, _)) = word.split_once('=') else { return false };
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Skips the options at the start of `words`. An option in the list `options_with_value` also takes the next word.
pub(super) fn skip_options<'a>(mut words: &'a [String], options_with_value: &str) -> &'a [String] {
    while let Some(option) = words.first().filter(|word| word.starts_with('-')) {
        let length = if is_listed(options_with_value, option) { 2 } else { 1 };
        words = words.get(length..).unwrap_or_default();
    }
    words
}

/// Joins an argument vector into one shell command, with quotes only where they are needed.
pub fn quote(words: &[String]) -> String {
    const RESERVED: &str = "if then else elif fi for while until do done case esac in function select time";
    let quoted = words.iter().enumerate().map(|(index, word)| {
        let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-+=./:,@%".contains(c));
        let looks_like_syntax = index == 0 && (is_assignment(word) || is_listed(RESERVED, word));
        if is_plain && !looks_like_syntax { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    });
    quoted.collect::<Vec<_>>().join(" ")
}
