//! Decides whether a name, such as `DB_PASSWORD`, suggests that its value is secret.

/// The endings of secrets' names. Case and separators are ignored when they are compared.
#[rustfmt::skip]
pub(super) const ENDINGS: [(&str, SecretKind); 27] = [
    ("password", SecretKind::Password), ("passwd", SecretKind::Password), ("passphrase", SecretKind::Password),
    ("pwd", SecretKind::Password), ("dbpass", SecretKind::Password), ("smtppass", SecretKind::Password),
    ("secret", SecretKind::Key), ("apikey", SecretKind::Key), ("secretkey", SecretKind::Key),
    ("accesskey", SecretKind::Key), ("privatekey", SecretKind::Key), ("authkey", SecretKind::Key),
    ("signingkey", SecretKind::Key), ("encryptionkey", SecretKind::Key), ("masterkey", SecretKind::Key),
    ("appkey", SecretKind::Key), ("licensekey", SecretKind::Key), ("keybase", SecretKind::Key),
    ("authtoken", SecretKind::Key), ("apitoken", SecretKind::Key), ("accesstoken", SecretKind::Key),
    ("refreshtoken", SecretKind::Key), ("authorization", SecretKind::Key), ("token", SecretKind::Token),
    ("credential", SecretKind::Token), ("credentials", SecretKind::Token), ("auth", SecretKind::Token),
];
const REGISTRY_TOKENS: [&str; 2] = ["_authToken", "npmAuthToken"];
const HARMLESS: [&str; 9] = ["public", "hash", "hashed", "encrypted", "sealed", "example", "fake", "dummy", "mock"];
/// Harmless only in a vague name: `page_token` is a cursor, but `PAGE_ACCESS_TOKEN` is a credential.
const HARMLESS_IF_VAGUE: [&str; 7] = ["page", "next", "nextpage", "continuation", "csrf", "xsrf", "csrfmiddleware"];
/// Before `key`, these words make it a lookup key or a public key.
#[rustfmt::skip]
const NON_SECRET_KEY_WORDS: [&str; 40] = [
    "cache", "primary", "foreign", "sort", "partition", "row", "range", "shard", "unique", "index", "lookup", "map",
    "object", "file", "s3", "idempotency", "dedup", "group", "item", "node", "data", "state", "query", "project",
    "i18n", "translation", "message", "label", "pub", "publishable", "site", "host", "verify", "verification", "gpg",
    "pgp", "apt", "websocket", "product", "asset",
];

/// Suffixes that do not change what a name means, such as `PROD` in `DB_PASSWORD_PROD`.
#[rustfmt::skip]
const QUALIFIERS: [&str; 33] = [
    "prod", "production", "staging", "stage", "dev", "development", "test", "qa", "local", "live", "sandbox", "ci",
    "old", "new", "current", "previous", "primary", "secondary", "backup", "default", "admin", "root", "confirmation",
    "confirm", "value", "plain", "plaintext", "raw", "hex", "b64", "base64", "v", "string",
];
/// These count only as whole words, since other words end in the same letters.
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
/// Before `key`, these words make it a secret key.
const SECRET_KEY_WORDS: [&str; 14] = [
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
/// The value of a name that has one of these words is meant to be seen.
const PUBLIC_WORDS: [&str; 4] = ["public", "pub", "publishable", "existing"];

/// A name whose value may be a secret.
#[derive(Clone, Copy)]
pub(crate) struct Name<'t> {
    pub text: &'t str,
    pub strength: Strength,
    /// `None` if the name's values are hidden but never reported.
    pub reported_as: Option<SecretKind>,
}

/// How strongly a name suggests a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// `STORAGE_KEY`, `password_label`: a value is hidden if it looks like a secret.
    Vague,
    /// `token`, `auth`: parsers and options use these names too, so a short word stays readable.
    Weak,
    /// `password`, `api_key`: any literal is hidden.
    Strong,
}

impl<'t> Name<'t> {
    /// The name for a password that has none in the text, such as the one after SQL's `IDENTIFIED BY`.
    pub const PASSWORD: Self = Self { text: "", strength: Strength::Strong, reported_as: Some(SecretKind::Password) };

    /// Classifies `text`. Returns `None` if the name does not suggest a secret.
    pub fn of(text: &'t str) -> Option<Self> {
        let stem = without_qualifiers(text);
        let kind = kind_of(text).or_else(|| kind_of(stem));
        let strength = strength_of(stem).or(kind.map(|_| Strength::Vague))?;
        let is_constant = text.contains('_') && !text.contains(|letter: char| letter.is_ascii_lowercase());
        let is_unlisted = known_ending(stem).is_none() && !words(text).any(|word| is_one_of(word, &HARMLESS));
        let reported_as = match kind {
            // Hex under `token` may be a digest, but under `GITEA_TOKEN` it is a key.
            Some(SecretKind::Token) if is_constant => Some(SecretKind::Key),
            None if strength == Strength::Strong && is_unlisted => Some(SecretKind::Key),
            other => other,
        };
        Some(Self { text, strength, reported_as })
    }

    pub fn is_password(&self) -> bool {
        self.reported_as == Some(SecretKind::Password)
    }
}

/// Strips trailing separators, digits and [`QUALIFIERS`] from a name.
fn without_qualifiers(mut name: &str) -> &str {
    loop {
        name = name.trim_end_matches(|last: char| !last.is_ascii_alphanumeric());
        let Some(last) = words(name).next_back() else { return name };
        if is_one_of(last, &QUALIFIERS) && last.len() < name.len() {
            name = &name[..name.len() - last.len()];
        } else if name.ends_with(|last: char| last.is_ascii_digit()) {
            name = name.trim_end_matches(|last: char| last.is_ascii_digit());
        } else {
            return name;
        }
    }
}

fn strength_of(name: &str) -> Option<Strength> {
    if words(name).any(|word| is_one_of(word, &PUBLIC_WORDS)) {
        return None;
    }
    let mut backwards = words(name).rev();
    let last = backwards.next()?;
    let before = backwards.next();
    match known_ending(name) {
        // A shell's PWD and OLDPWD are folders.
        Some(_) if ["PWD", "OLDPWD"].contains(&name) => return Some(Strength::Weak),
        Some((_, SecretKind::Password | SecretKind::Key)) => return Some(Strength::Strong),
        Some(_) if words(name).any(|word| is_one_of(word, &HARMLESS_IF_VAGUE)) => return Some(Strength::Vague),
        Some(_) => return Some(Strength::Weak),
        None => {}
    }
    if is_one_of(last, &["key", "keys"]) {
        return match before {
            Some(word) if is_one_of(word, &SECRET_KEY_WORDS) => Some(Strength::Strong),
            Some(word) if is_one_of(word, &NON_SECRET_KEY_WORDS) => None,
            _ => Some(Strength::Vague),
        };
    }
    let is_setting = !name.bytes().any(|byte| byte.is_ascii_lowercase()) || name.contains('.');
    let is_pass_setting = is_one_of(last, &["pass"]) && before.is_some() && is_setting;
    if is_pass_setting || is_one_of(last, &OTHER_STRONG_WORDS) {
        return Some(Strength::Strong);
    }
    if is_one_of(last, &OTHER_WEAK_WORDS) {
        return Some(Strength::Weak);
    }
    // `SECRET_STRIPE` names a secret and `password_label` does not. Only the value can tell them apart.
    words(name).any(is_secret_word).then_some(Strength::Vague)
}

/// Whether `word` is a word for a secret, such as `password` or `token`.
pub(crate) fn is_secret_word(word: &[u8]) -> bool {
    ENDINGS.iter().any(|(ending, _)| word.eq_ignore_ascii_case(ending.as_bytes()))
        || is_one_of(word, &OTHER_STRONG_WORDS)
        || is_one_of(word, &["key", "pass", "secrets", "tokens"])
}

/// What a reported value is, which decides how long and how random it has to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SecretKind {
    Password,
    Key,
    Token,
    /// A package registry's token, which may be a UUID.
    RegistryToken,
    /// Any other name whose last word is `key` or `pat`.
    VagueKey,
}

fn kind_of(name: &str) -> Option<SecretKind> {
    let (ending, kind) = known_ending(name).or_else(|| vague_ending(name))?;
    if REGISTRY_TOKENS.contains(&name) {
        return Some(SecretKind::RegistryToken);
    }
    let is_vague =
        matches!(kind, SecretKind::Token | SecretKind::VagueKey) && !name.to_ascii_lowercase().contains("auth");
    let is_harmless = |word: &[u8]| {
        // The ending may be joined to a harmless word, as in `csrftoken`.
        let word = strip_ending(word, ending).unwrap_or(word);
        is_one_of(word, &HARMLESS) || (is_vague && is_one_of(word, &HARMLESS_IF_VAGUE))
    };
    (!words(name).any(is_harmless)).then_some(kind)
}

fn known_ending(name: &str) -> Option<(&'static str, SecretKind)> {
    let backwards = || name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    let last = backwards().next()?;
    ENDINGS.iter().copied().find(|(ending, _)| {
        ending.as_bytes().last() == Some(&last) && backwards().take(ending.len()).eq(ending.bytes().rev())
    })
}

/// Matches a name whose last word is `key` or `pat`, unless the word before shows that it is not secret.
fn vague_ending(name: &str) -> Option<(&'static str, SecretKind)> {
    let ending = ["key", "pat"].into_iter().find(|ending| strip_ending(name.as_bytes(), ending).is_some())?;
    let mut words = words(name).rev();
    let is_whole_word = words.next()?.len() == ending.len();
    let is_secret = match words.next() {
        Some(previous) => ending == "pat" || !is_one_of(previous, &NON_SECRET_KEY_WORDS),
        // Alone and in lower case, `key` and `pat` are everyday variables.
        None => matches!(name, "KEY" | "PAT"),
    };
    (is_whole_word && is_secret).then_some((ending, SecretKind::VagueKey))
}

/// Splits a name into words: at separators, and where a capital follows a small letter.
pub(crate) fn words(name: &str) -> impl DoubleEndedIterator<Item = &[u8]> {
    let pieces = name.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    pieces.flat_map(|piece| piece.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase())))
}

/// Strips `ending` from `word`, ignoring case.
pub(super) fn strip_ending<'a>(word: &'a [u8], ending: &str) -> Option<&'a [u8]> {
    let (start, end) = word.split_at(word.len().checked_sub(ending.len())?);
    end.eq_ignore_ascii_case(ending.as_bytes()).then_some(start)
}

/// Whether `word` is in `list`, ignoring case.
pub(crate) fn is_one_of(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}
