//! Chooses the values to hide everywhere. Short or common values are rejected, since they also occur as ordinary words.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use crate::looks::is_template;
use crate::named::names::{Name, Strength};
use crate::named::readable::{is_address, is_placeholder_phrase, is_version, looks_secret};
use crate::value_set::ValueSet;
use crate::{Syntax, has_mark, looks, search};

const MAX_VALUE_LEN: usize = 8 << 10;
const MIN_TOKEN_LEN: usize = 16;
/// Technical terms that look like passwords, or are long enough to count as one.
const COMMON_WORDS: [&str; 5] = ["sqlite3", "utf8mb4", "python3", "psycopg2", "authorization"];

/// Values that are being collected for the known secrets. [`remember`](super::remember) adds them.
#[derive(Default)]
pub struct Candidates {
    values: BTreeSet<String>,
    /// The values that the operator's own files call secret. They are kept even if they could be code.
    trusted: BTreeSet<String>,
}

impl Candidates {
    /// Adds a value that is known to be a secret. A multi-line value, such as a private key, is added line by line.
    pub fn add_secret(&mut self, value: &str) {
        for line in value.lines().map(str::trim) {
            if is_distinctive(line) {
                self.values.insert(line.to_owned());
            }
        }
    }

    /// Adds a value from a store of secrets, unless it is an ordinary setting such as a host or a name.
    pub fn add_setting(&mut self, value: &str) {
        let is_token_char = |letter: char| letter.is_ascii_alphanumeric() || "+/=_-".contains(letter);
        let words = value.split(|letter| !is_token_char(letter));
        for word in words.filter(|word| word.len() >= MIN_TOKEN_LEN && looks_secret(word)) {
            let is_path = word.starts_with('/') && is_address(word);
            if !is_path {
                self.add_secret(word);
            }
        }
        if value.contains("://") {
            self.add_random_words(value);
        }
        if !is_ordinary_setting(value) {
            self.add_secret(value);
        }
    }

    /// Adds the words of `text` that are long and random, whatever their context.
    pub fn add_random_words(&mut self, text: &str) {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter));
        for word in words.filter(|word| word.len() >= MIN_TOKEN_LEN && looks_secret(word)) {
            self.add_secret(word);
        }
    }

    /// Adds every value that the matchers would hide in `text`, and returns those values in order.
    pub fn add_found_in<'t>(&mut self, text: &'t str, syntax: Syntax) -> Vec<&'t str> {
        let mut spans: Vec<_> =
            search::matches(text, syntax, None).into_iter().flat_map(|found| found.hidden).collect();
        spans.sort_by_key(|span| span.start);
        let values: Vec<&str> = spans.into_iter().map(|span| &text[span]).collect();
        for value in &values {
            self.add_secret(value);
        }
        values
    }

    /// Adds an environment variable's value if its name suggests a secret, and any secret inside it, such as a URL's
    /// password.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        let is_path = ["PWD", "OLDPWD"].contains(&name) || (is_address(value) && !value.contains("://"));
        if is_path {
            return;
        }
        match Name::of(name).map(|name| name.strength) {
            Some(Strength::Strong | Strength::Weak) if !is_address(value) => self.add_secret(value),
            Some(_) => self.add_setting(value),
            None => {}
        }
        self.add_found_in(value, Syntax::Code);
    }

    /// Adds the login and the query parameters of a server's URL, since they may contain a key under any name.
    pub fn add_url(&mut self, url: &str) {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let login = address.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')).map(|(login, _)| login);
        let parameters =
            query.split('&').map(|parameter| parameter.split_once('=').map_or(parameter, |(_, value)| value));
        for value in login.into_iter().flat_map(|login| login.split(':')).chain(parameters) {
            // Skip a dated version such as `api-version=2024-10-01-preview`.
            let is_date = value.get(..10).is_some_and(|date| date.split('-').map(str::len).eq([4, 2, 2]));
            if !is_date {
                self.add_setting(value);
            }
        }
    }

    /// Adds the values in a file of secrets, whatever the file's format and the names of the values.
    pub fn add_secret_file(&mut self, text: &str) {
        self.add_found_in(text, Syntax::Settings);
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with("-----")) {
            let is_comment = line.starts_with(['#', ';']);
            let setting = line.split_once(['=', ':']).filter(|(_, value)| !value.trim_matches('=').is_empty());
            match setting {
                // In `.pgpass`, the last field of a line is the password.
                Some(_) if line.matches(':').count() >= 4 && !line.contains(['=', ' ', '/', '"']) => {
                    self.add_secret(line.rsplit(':').next().unwrap_or_default());
                }
                Some((_, value)) if !is_comment || !value.trim().contains(' ') => {
                    self.add_setting(without_quotes(value))
                }
                None if !is_comment => self.add_setting(without_quotes(line)),
                _ => {}
            }
        }
    }

    /// Adds the values that a script such as `.envrc` assigns to variables. The script's commands stay readable.
    pub fn add_exports(&mut self, script: &str) {
        for (name, value) in script.lines().filter_map(|line| line.split_once('=')) {
            if looks::is_name(name.trim().trim_start_matches("export ")) && !value.contains(['`', '(']) {
                self.add_setting(without_quotes(value));
            }
        }
        self.add_found_in(script, Syntax::Shell);
    }

    pub fn append(&mut self, other: Self) {
        self.values.extend(other.values);
        self.trusted.extend(other.trusted);
    }

    /// Marks a value as trusted: it comes from the operator, so the change under review cannot have planted it.
    pub fn trust(&mut self, value: &str) {
        self.trusted.insert(value.to_owned());
    }

    /// Stops trusting the values that are also in `planted`.
    pub fn distrust(&mut self, planted: &Self) {
        self.trusted.retain(|value| !planted.values.contains(value));
    }

    /// Drops a value that turned out to be code, unless it is trusted.
    pub fn drop_as_code(&mut self, value: &str) {
        if !self.trusted.contains(value) {
            self.values.remove(value);
        }
    }

    /// Drops the words that name one of the project's files or folders.
    pub fn drop_names_of<'t>(&mut self, paths: impl Iterator<Item = &'t str>) {
        let Some(names) = self.matching(|value| looks::is_made_of_words(value) && !looks_secret(value)) else { return };
        for path in paths {
            for found in names.find(path) {
                self.values.remove(&path[found]);
            }
        }
    }

    /// Returns the candidates that `is_wanted` accepts, or `None` if it accepts none.
    pub(super) fn matching(&self, is_wanted: impl Fn(&str) -> bool) -> Option<ValueSet> {
        let mut values = None;
        for value in self.values.iter().filter(|value| is_wanted(value)) {
            values.get_or_insert_with(ValueSet::default).insert(value.clone());
        }
        values
    }

    pub(super) fn into_values(self) -> impl Iterator<Item = String> {
        self.values.into_iter()
    }
}

/// Whether a value is unlikely to occur by chance. True for `tiger7` and `blue-tiger`, false for `postgres`.
pub fn is_distinctive(value: &str) -> bool {
    let is_one_word = value.chars().skip(1).all(char::is_lowercase) || value.chars().all(char::is_uppercase);
    let has_number = value.bytes().filter(u8::is_ascii_digit).count() >= 4 && value.starts_with(char::is_alphabetic);
    let min_length = if has_number || looks::mixes_letters_and_digits(value) {
        6
    } else if is_one_word {
        12
    } else {
        8
    };
    let is_flag = value.strip_prefix("--").is_some_and(looks::is_name);
    let is_network = value.split('/').next().is_some_and(|address| address.parse::<Ipv4Addr>().is_ok());
    let is_common = COMMON_WORDS.iter().any(|common| common.eq_ignore_ascii_case(value));
    (min_length..=MAX_VALUE_LEN).contains(&value.chars().count())
        && !is_common
        && !is_flag
        && !is_network
        && !is_placeholder_phrase(value)
        && !is_template(value)
        && !has_mark(value)
        && !value.starts_with("-----")
        && !"[REDACTED-".contains(value)
        && !looks::is_only_a_pattern(value.as_bytes())
}

/// Whether a value is a host, an address, a module, a region, a number or a sentence.
fn is_ordinary_setting(value: &str) -> bool {
    const MIN_PLAIN_LEN: usize = 12;
    if looks_secret(value) && !value.contains("://") {
        return false;
    }
    let is_dotted = value.contains(['.', '/', ':', '_', ',']) && looks::is_made_of_words(value);
    let is_short = value.len() < MIN_PLAIN_LEN && !looks::mixes_letters_and_digits(value);
    let has_no_letter = !value.contains(char::is_alphabetic);
    let is_title = value.contains(' ') && value.contains(char::is_uppercase) && looks::is_made_of_words(value);
    is_dotted || is_short || has_no_letter || is_title || is_version(value)
}

/// Strips the quotes from a value, and any comma or comment after it.
fn without_quotes(value: &str) -> &str {
    let value = value.trim();
    for quote in ['"', '\''] {
        if let Some((inside, _)) = value.strip_prefix(quote).and_then(|rest| rest.rsplit_once(quote)) {
            return inside;
        }
    }
    value.split(" #").next().unwrap_or_default().trim_end()
}
