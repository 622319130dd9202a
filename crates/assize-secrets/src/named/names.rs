//! Which names say that their value is secret.

/// How a secret's name ends, without case or separators.
#[rustfmt::skip]
pub(super) const ENDINGS: [(&str, Kind); 27] = [
    ("password", Kind::Password), ("passwd", Kind::Password), ("passphrase", Kind::Password), ("pwd", Kind::Password),
    ("dbpass", Kind::Password), ("smtppass", Kind::Password), ("secret", Kind::Key), ("apikey", Kind::Key),
    ("secretkey", Kind::Key), ("accesskey", Kind::Key), ("privatekey", Kind::Key), ("authkey", Kind::Key),
    ("signingkey", Kind::Key), ("encryptionkey", Kind::Key), ("masterkey", Kind::Key), ("appkey", Kind::Key),
    ("licensekey", Kind::Key), ("keybase", Kind::Key), ("authtoken", Kind::Key), ("apitoken", Kind::Key),
    ("accesstoken", Kind::Key), ("refreshtoken", Kind::Key), ("authorization", Kind::Key), ("token", Kind::Token),
    ("credential", Kind::Token), ("credentials", Kind::Token), ("auth", Kind::Token),
];
const REGISTRY_TOKENS: [&str; 2] = ["_authToken", "npmAuthToken"];
const HARMLESS: [&str; 9] = ["public", "hash", "hashed", "encrypted", "sealed", "example", "fake", "dummy", "mock"];
/// Harmless only in a vague name: `page_token` is a cursor, but `PAGE_ACCESS_TOKEN` is a credential.
const HARMLESS_IF_VAGUE: [&str; 7] = ["page", "next", "nextpage", "continuation", "csrf", "xsrf", "csrfmiddleware"];
/// Words before `key` that make it one to look things up by, or one that is meant to be seen.
#[rustfmt::skip]
const OPEN_KEYS: [&str; 40] = [
    "cache", "primary", "foreign", "sort", "partition", "row", "range", "shard", "unique", "index", "lookup", "map",
    "object", "file", "s3", "idempotency", "dedup", "group", "item", "node", "data", "state", "query", "project",
    "i18n", "translation", "message", "label", "pub", "publishable", "site", "host", "verify", "verification", "gpg",
    "pgp", "apt", "websocket", "product", "asset",
];

/// Words that say nothing of what a value is, after a name that does: `DB_PASSWORD_PROD`.
#[rustfmt::skip]
const QUALIFIERS: [&str; 33] = [
    "prod", "production", "staging", "stage", "dev", "development", "test", "qa", "local", "live", "sandbox", "ci",
    "old", "new", "current", "previous", "primary", "secondary", "backup", "default", "admin", "root", "confirmation",
    "confirm", "value", "plain", "plaintext", "raw", "hex", "b64", "base64", "v", "string",
];
/// These count only as whole words, since other words end in them.
const OTHER_STRONG_WORDS: [&str; 12] = [
    "passwords",
    "passcode",
    "pw",
    "psk",
    "pepper",
    "mnemonic",
    "senha",
    "requirepass",
    "masterauth",
    "keypass",
    "storepass",
    "sshpass",
];
const OTHER_WEAK_WORDS: [&str; 4] = ["pass", "salt", "creds", "bearer"];
/// Words before `key` that make it a secret one.
const SECRET_KEYS: [&str; 14] = [
    "api",
    "secret",
    "access",
    "private",
    "jwt",
    "hmac",
    "aes",
    "crypto",
    "cipher",
    "crypt",
    "shared",
    "account",
    "subscription",
    "decryption",
];
/// What stands under a name with one of these words is meant to be seen.
const OPEN_WORDS: [&str; 4] = ["public", "pub", "publishable", "existing"];

/// A name that may stand for a secret.
#[derive(Clone, Copy)]
pub(crate) struct Name<'t> {
    pub text: &'t str,
    pub strength: Strength,
    /// None if its values are hidden and never reported.
    pub reported_as: Option<Kind>,
}

/// How surely a name stands for a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// `STORAGE_KEY`, `password_label`: a value is hidden if it looks like a secret.
    Vague,
    /// `token`, `auth`: parsers and options use these too, so a short word stays.
    Weak,
    /// `password`, `api_key`: any literal is hidden.
    Strong,
}

impl<'t> Name<'t> {
    /// What a form such as SQL's `IDENTIFIED BY` calls its value.
    pub const PASSWORD: Self = Self { text: "", strength: Strength::Strong, reported_as: Some(Kind::Password) };

    pub fn of(text: &'t str) -> Option<Self> {
        let stem = without_qualifiers(text);
        let kind = kind_of(text).or_else(|| kind_of(stem));
        let strength = strength_of(stem).or(kind.map(|_| Strength::Vague))?;
        let is_constant = text.contains('_') && !text.contains(|letter: char| letter.is_ascii_lowercase());
        let is_unlisted = known_ending(stem).is_none() && !words(text).any(|word| is_among(word, &HARMLESS));
        let reported_as = match kind {
            // Hex under `token` may be a digest. Under `GITEA_TOKEN` it is a key.
            Some(Kind::Token) if is_constant => Some(Kind::Key),
            None if strength == Strength::Strong && is_unlisted => Some(Kind::Key),
            other => other,
        };
        Some(Self { text, strength, reported_as })
    }

    pub fn is_password(&self) -> bool {
        self.reported_as == Some(Kind::Password)
    }
}

fn without_qualifiers(mut name: &str) -> &str {
    loop {
        name = name.trim_end_matches(|last: char| !last.is_ascii_alphanumeric());
        let Some(last) = words(name).next_back() else { return name };
        if is_among(last, &QUALIFIERS) && last.len() < name.len() {
            name = &name[..name.len() - last.len()];
        } else if name.ends_with(|last: char| last.is_ascii_digit()) {
            name = name.trim_end_matches(|last: char| last.is_ascii_digit());
        } else {
            return name;
        }
    }
}

fn strength_of(name: &str) -> Option<Strength> {
    if words(name).any(|word| is_among(word, &OPEN_WORDS)) {
        return None;
    }
    let mut backwards = words(name).rev();
    let last = backwards.next()?;
    let before = backwards.next();
    match known_ending(name) {
        // A shell's PWD and OLDPWD are folders.
        Some(_) if ["PWD", "OLDPWD"].contains(&name) => return Some(Strength::Weak),
        Some((_, Kind::Password | Kind::Key)) => return Some(Strength::Strong),
        Some(_) if words(name).any(|word| is_among(word, &HARMLESS_IF_VAGUE)) => return Some(Strength::Vague),
        Some(_) => return Some(Strength::Weak),
        None => {}
    }
    if is_among(last, &["key", "keys"]) {
        return match before {
            Some(word) if is_among(word, &SECRET_KEYS) => Some(Strength::Strong),
            Some(word) if is_among(word, &OPEN_KEYS) => None,
            _ => Some(Strength::Vague),
        };
    }
    let is_setting = !name.bytes().any(|byte| byte.is_ascii_lowercase()) || name.contains('.');
    if is_among(last, &OTHER_STRONG_WORDS) || (is_among(last, &["pass"]) && before.is_some() && is_setting) {
        return Some(Strength::Strong);
    }
    if is_among(last, &OTHER_WEAK_WORDS) {
        return Some(Strength::Weak);
    }
    // `SECRET_STRIPE` holds a secret, and `password_label` does not. Only the value can tell.
    words(name).any(is_secret_word).then_some(Strength::Vague)
}

/// Whether a word is one of those that secrets are called by.
pub(crate) fn is_secret_word(word: &[u8]) -> bool {
    ENDINGS.iter().any(|(ending, _)| word.eq_ignore_ascii_case(ending.as_bytes()))
        || is_among(word, &OTHER_STRONG_WORDS)
        || is_among(word, &["key", "pass", "secrets", "tokens"])
}

/// What a reported value is, which decides how long and how random it has to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Password,
    Key,
    Token,
    /// A package registry's token, which may be a UUID.
    RegistryToken,
    /// Any other name whose last word is `key` or `pat`.
    VagueKey,
}

fn kind_of(name: &str) -> Option<Kind> {
    let (ending, kind) = known_ending(name).or_else(|| vague_ending(name))?;
    if REGISTRY_TOKENS.contains(&name) {
        return Some(Kind::RegistryToken);
    }
    let is_vague = matches!(kind, Kind::Token | Kind::VagueKey) && !name.to_ascii_lowercase().contains("auth");
    let is_harmless = |word: &[u8]| {
        // As in `csrftoken`.
        let word = strip_ending(word, ending).unwrap_or(word);
        is_among(word, &HARMLESS) || (is_vague && is_among(word, &HARMLESS_IF_VAGUE))
    };
    (!words(name).any(is_harmless)).then_some(kind)
}

fn known_ending(name: &str) -> Option<(&'static str, Kind)> {
    let backwards = || name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    let last = backwards().next()?;
    ENDINGS.iter().copied().find(|(ending, _)| {
        ending.as_bytes().last() == Some(&last) && backwards().take(ending.len()).eq(ending.bytes().rev())
    })
}

fn vague_ending(name: &str) -> Option<(&'static str, Kind)> {
    let ending = ["key", "pat"].into_iter().find(|ending| strip_ending(name.as_bytes(), ending).is_some())?;
    let mut words = words(name).rev();
    let is_whole_word = words.next()?.len() == ending.len();
    // Alone and in small letters, these are everyday variables.
    let is_secret =
        words.next().map_or(matches!(name, "KEY" | "PAT"), |word| ending == "pat" || !is_among(word, &OPEN_KEYS));
    (is_whole_word && is_secret).then_some((ending, Kind::VagueKey))
}

/// Split at separators, and where a capital follows a small letter.
pub(crate) fn words(name: &str) -> impl DoubleEndedIterator<Item = &[u8]> {
    let pieces = name.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    pieces.flat_map(|piece| piece.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase())))
}

pub(super) fn strip_ending<'a>(word: &'a [u8], ending: &str) -> Option<&'a [u8]> {
    let (start, end) = word.split_at(word.len().checked_sub(ending.len())?);
    end.eq_ignore_ascii_case(ending.as_bytes()).then_some(start)
}

pub(crate) fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}
