//! Finds the passwords in files that exist to hold logins, such as `.pgpass` and `.netrc`.
//!
//! There a password is known by its place, so it need not look random.

use crate::named::readable::is_placeholder_phrase;
use crate::{Secret, SecretRule, Severity, has_mark, looks};

pub(crate) const RULE: SecretRule = SecretRule {
    id: "secret/login-file",
    title: "Password in a file of logins",
    severity: Severity::Error,
    shape: "a password, its hash or a token in .pgpass, .netrc, .htpasswd, .git-credentials and the like",
};

/// Returns the passwords in a file, as slices of its text.
type Reader = fn(&str) -> Vec<&str>;

/// How the paths of each kind of file end.
const FILES: [(&str, Reader); 6] = [
    (".pgpass /pgpass /pgpass.conf", in_pgpass),
    (".netrc /_netrc /netrc /.authinfo", in_netrc),
    (".htpasswd /htpasswd .htdigest /etc/shadow", in_hash_table),
    ("/.git-credentials /git-credentials git/credentials", in_urls),
    ("/.vault-token", |text| text.split_whitespace().collect()),
    (
        "/.aws/credentials /.boto /.cargo/credentials /.cargo/credentials.toml /.docker/config.json /.dockercfg \
        /.gem/credentials /.kube/config /.my.cnf /.npmrc /.pypirc /.s3cfg /.terraformrc /credentials.tfrc.json \
        /.composer/auth.json .kubeconfig /kubeconfig /.pg_service.conf /pg_service.conf .smbcredentials",
        in_settings,
    ),
];
/// What people append to the name of a copy. An `.example` or a `.template` is not among them.
const COPY_SUFFIXES: [&str; 10] =
    ["~", ".backup", ".bak", ".dev", ".local", ".old", ".orig", ".prod", ".production", ".staging"];
/// How the names of the settings that hold a password end.
const PASSWORD_KEYS: [&str; 8] =
    ["password", "token", "auth", "secret", "secret_key", "secret_access_key", "api_key", "client-key-data"];
/// The marks of a locked account, and what emulators such as LocalStack take.
const NO_PASSWORDS: [&str; 6] = ["!", "!!", "*LK*", "*NP*", "test", "testing"];

/// Whether `path` names a file of logins.
pub fn is_login_file(path: &str) -> bool {
    reader_for(path).is_some()
}

/// Finds the passwords in the file at `path`, if that is a file of logins. Placeholders are left out.
pub fn logins(path: &str, text: &str) -> Vec<Secret> {
    let Some(read) = reader_for(path) else { return Vec::new() };
    // A script may be named after the file that it writes.
    if text.starts_with("#!/") {
        return Vec::new();
    }
    let mut secrets = Vec::new();
    for password in read(text).into_iter().filter(|password| !is_stand_in(password)) {
        let start = password.as_ptr().addr() - text.as_ptr().addr();
        secrets.push(RULE.at(start..start + password.len()));
    }
    secrets
}

fn reader_for(path: &str) -> Option<Reader> {
    // Every path of a tree is tried, so most are ruled out here: their extension is none of those above.
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    if matches!(extension.len(), 1 | 2) {
        return None;
    }
    let path = format!("/{path}").to_ascii_lowercase();
    let original = COPY_SUFFIXES.iter().find_map(|suffix| path.strip_suffix(suffix)).unwrap_or(&path);
    let (_, read) = FILES.iter().find(|(endings, _)| endings.split(' ').any(|ending| original.ends_with(ending)))?;
    Some(*read)
}

fn is_stand_in(value: &str) -> bool {
    let is_placeholder = is_placeholder_phrase(value) || looks::is_template(value) || looks::is_documented(value);
    let says_so = ["example", "changeme"].iter().any(|word| value.to_ascii_lowercase().contains(word));
    is_variable(value) || is_placeholder || says_so || has_mark(value) || NO_PASSWORDS.contains(&value)
}

/// Whether a value is `$token`, or a name such as `NPM_TOKEN` between any signs, as in `#{NPM_TOKEN}#`.
fn is_variable(value: &str) -> bool {
    let name = value.trim_matches(|letter: char| letter.is_ascii_punctuation());
    let is_in_capitals = name.contains('_') && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_in_capitals || value.strip_prefix('$').is_some_and(looks::is_name)
}

/// Returns the lines that are neither blank nor comments.
fn entries(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', ';']))
}

/// `HOST:PORT:DATABASE:USER:PASSWORD`
fn in_pgpass(text: &str) -> Vec<&str> {
    entries(text).filter_map(|line| line.splitn(5, ':').nth(4)).collect()
}

/// `machine HOST login USER password PASSWORD`, on one line or on several.
fn in_netrc(text: &str) -> Vec<&str> {
    let words: Vec<&str> = entries(text).flat_map(str::split_whitespace).collect();
    let after_keyword = words.windows(2).filter(|pair| pair[0].eq_ignore_ascii_case("password"));
    // A template such as `{{ token }}` is several words.
    after_keyword
        .map(|pair| pair[1].trim_matches('"'))
        .filter(|word| !word.trim_start_matches('$').starts_with("{{"))
        .collect()
}

/// `USER:HASH`, `USER:REALM:HASH` or `USER:HASH:AGE:…`. The hash is the longest field after the user's name.
fn in_hash_table(text: &str) -> Vec<&str> {
    let fields = entries(text).filter_map(|line| line.split(':').skip(1).max_by_key(|field| field.len()));
    fields.filter(|field| field.contains(char::is_alphabetic)).collect()
}

/// `https://USER:PASSWORD@HOST` or `https://TOKEN@HOST`
fn in_urls(text: &str) -> Vec<&str> {
    let mut passwords = Vec::new();
    for line in entries(text) {
        let Some((login, _)) = line.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')) else { continue };
        match login.split_once(':') {
            Some((token, "" | "x-oauth-basic")) if looks::is_random(token) => passwords.push(token),
            Some((_, "x-oauth-basic")) => {}
            Some((_, password)) => passwords.push(password),
            None if looks::is_random(login) => passwords.push(login),
            None => {}
        }
    }
    passwords
}

/// `KEY = VALUE`, `KEY: VALUE` or JSON.
fn in_settings(text: &str) -> Vec<&str> {
    let is_wrapping = |letter: char| letter.is_whitespace() || "\"'".contains(letter);
    let mut passwords = Vec::new();
    for line in entries(text) {
        let is_json = line.starts_with(['{', '"']);
        let line = if is_json { line } else { before_comment(line) };
        for setting in line.split(|letter| is_json && matches!(letter, ',' | '}')) {
            let value = setting.match_indices(['=', ':']).find_map(|(at, _)| {
                let key = setting[..at].trim_end_matches(is_wrapping);
                is_password_key(key).then(|| setting[at + 1..].trim_matches(is_wrapping))
            });
            passwords.extend(value.filter(|value| !value.starts_with(['{', '['])));
        }
    }
    passwords
}

fn before_comment(line: &str) -> &str {
    let start = [" # ", " ; "].iter().filter_map(|mark| line.find(mark)).min();
    &line[..start.unwrap_or(line.len())]
}

fn is_password_key(key: &str) -> bool {
    let ends_with = |ending: &&str| {
        key.len()
            .checked_sub(ending.len())
            .is_some_and(|at| key.as_bytes()[at..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    PASSWORD_KEYS.iter().any(ends_with) && !ends_with(&"always-auth")
}

#[cfg(test)]
mod tests {
    use super::logins;

    #[test]
    fn a_password_is_known_by_its_place_and_a_stand_in_is_none() {
        for (path, template) in [
            ("ops/.pgpass", "# host:port:db:user:password\r\ndb:5432:*:app:@@\r\n"),
            (".netrc.bak", "machine a.test\n  login ci\n  password @@\n"),
            ("nginx/users.htpasswd", "ann:@@\n"),
            (".git-credentials", "https://ci:@@@git.a.test\n"),
            (".pypirc", "[pypi]\nusername = __token__\npassword = @@\n"),
            (".npmrc", "always-auth=1\n//npm.a.test/:_authToken=@@ ; from CI\n"),
            (".pg_service.conf", "[shop]\npassword=@@\n"),
            (".docker/config.json", "{\"auths\": {\"a.test\": {\"auth\": \"@@\"}}}\n"),
        ] {
            let found = |path: &str, password: &str| -> Vec<String> {
                let text = template.replacen("@@", password, 1);
                logins(path, &text).into_iter().map(|secret| text[secret.range].to_owned()).collect()
            };
            assert_eq!(found(path, "tiger7"), ["tiger7"], "{path}");
            assert!(found(&format!("{path}.example"), "tiger7").is_empty(), "{path}");
            let variables = ["${DB_PASSWORD}", "$TOKEN", "{{ token }}", "NPM_TOKEN", "__NPM_TOKEN__", "%NPM_TOKEN%"];
            for stand_in in variables.into_iter().chain(["<password>", "changeme", "test", ""]) {
                assert!(found(path, stand_in).is_empty(), "{path}: {stand_in}");
            }
        }
    }
}
