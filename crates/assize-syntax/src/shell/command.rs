//! One simple command, and the way back from words to text.

/// What follows a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Join {
    #[default]
    Then,
    And,
    Or,
    Pipe,
}

/// A simple command with its quotes removed. Expansions stay in the words as `$NAME` or `$(...)`.
#[derive(Clone, Debug, Default)]
pub(super) struct Command {
    pub words: Vec<String>,
    /// The `NAME=VALUE` words in front of it.
    pub assignments: Vec<String>,
    pub reads: Vec<String>,
    pub writes: Vec<String>,
    /// Literal standard input: a here-document, a here-string or what `echo` pipes in.
    pub input: String,
    pub variables: Vec<String>,
    pub join: Join,
    /// Its output becomes part of another command.
    pub substituted: bool,
    /// It runs on another machine or in a container.
    pub remote: bool,
}

impl Command {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| base_name(word))
    }

    pub fn args(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.args().iter().map(String::as_str).filter(|arg| !arg.starts_with('-'))
    }

    /// Whether the program is one of the blank-separated `names`.
    pub fn is(&self, names: &str) -> bool {
        listed(names, self.program())
    }

    /// Whether one of the `|`-separated flags is given. A one-letter flag also counts within a cluster.
    pub fn has(&self, flags: &str) -> bool {
        self.args().iter().any(|arg| flags.split('|').any(|flag| is_flag(arg, flag)))
    }

    pub fn text(&self) -> String {
        quote(&self.words)
    }
}

fn is_flag(arg: &str, flag: &str) -> bool {
    match (flag.strip_prefix('-'), arg.strip_prefix('-')) {
        _ if flag == "--" => arg == flag,
        (Some(letter), Some(cluster)) if letter.len() == 1 => {
            cluster.bytes().all(|byte| byte.is_ascii_alphanumeric()) && cluster.contains(letter)
        }
        _ => arg.strip_prefix(flag).is_some_and(|rest| {
            rest.is_empty() || rest.strip_prefix('=').is_some_and(|value| !listed("false none", value))
        }),
    }
}

pub(super) fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn listed(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}

pub(super) fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_'))
}

/// An argument vector as one script, quoted only where needed.
pub fn quote(words: &[String]) -> String {
    const RESERVED: &str = "if then else elif fi for while until do done case esac in function select time";
    let quoted = words.iter().enumerate().map(|(index, word)| {
        let plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-+=./:,@%".contains(c));
        let syntax = index == 0 && (is_assignment(word) || listed(RESERVED, word));
        if plain && !syntax { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    });
    quoted.collect::<Vec<_>>().join(" ")
}
