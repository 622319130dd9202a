//! Classifies a file by how it writes literals.
//!
//! For example, `password = tiger` sets a password in an INI file, but copies a variable in Python.

/// The kinds of text that differ in what an unquoted value means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// Literals are quoted. This syntax hides the least, so it also suits a text that mixes several kinds.
    #[default]
    Code,
    /// Manuals, messages and a program's output: an unquoted word is a literal unless it looks like code.
    Prose,
    /// An unquoted word is a literal.
    Shell,
    /// An unquoted value runs to the end of its line.
    Settings,
    /// A program's user-facing messages in one language. Here `password` is the key of a label, not of a secret.
    Translations,
}

// Each list below has file extensions, and the names of files that have no extension.
const SETTINGS: &str = "cf cfg cnf conf config credentials desktop env hocon ini inf log nmconnection ovpn prefs \
    properties repo secret secrets service txt vars xcconfig yaml yml";
const SHELL: &str = "bash bash_profile bashrc bat bats cmd containerfile dockerfile envrc fish justfile ksh makefile \
    mk procfile profile sh zprofile zsh zshenv zshrc";
const PROSE: &str = "adoc asciidoc csv diff http markdown md mdx org patch rest rst tsv";
const TRANSLATIONS: &str = "arb json php properties toml xml yaml yml";
const TRANSLATION_FOLDERS: &str = "_locales i18n l10n lang langs languages locale locales translations";
/// Extensions that only say how a file is used. In `values.yaml.j2`, the extension before `j2` gives the syntax.
const WRAPPER_EXTENSIONS: &str =
    "bak default dist erb example in j2 jinja jinja2 local old orig sample template tmpl tpl";

impl Syntax {
    /// Returns the syntax of the file at `path`, whose content is `text`.
    pub fn of_file(path: &str, text: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        let mut parts: Vec<&str> = name.split('.').filter(|part| !part.is_empty()).collect();
        while parts.len() > 1 && parts.last().is_some_and(|last| is_listed(WRAPPER_EXTENSIONS, last)) {
            parts.pop();
        }
        let first = parts.first().copied().unwrap_or_default();
        let last = parts.last().copied().unwrap_or_default();

        let is_in_translations = path.rsplit('/').skip(1).any(|folder| is_listed(TRANSLATION_FOLDERS, folder));
        let is_java_bundle = first.starts_with("messages") && last == "properties";
        if is_java_bundle || (is_in_translations && is_listed(TRANSLATIONS, last)) {
            return Self::Translations;
        }
        if let Some(syntax) = Self::of_shebang(text).or_else(|| Self::of_extension(last)) {
            return syntax;
        }
        // The first part decides for names such as `Dockerfile.prod` and `.env.staging`.
        if ["dockerfile", "containerfile"].contains(&first) {
            return Self::Shell;
        }
        if first == "env" && name.starts_with('.') && !["js", "ts", "py", "php", "rb"].contains(&last) {
            return Self::Settings;
        }
        // `Gemfile` and `Jenkinsfile` are code. Other names without an extension, such as `.npmrc`, hold settings.
        if parts.len() == 1 && !last.ends_with("file") { Self::Settings } else { Self::Code }
    }

    fn of_extension(word: &str) -> Option<Self> {
        let kinds = [(SETTINGS, Self::Settings), (SHELL, Self::Shell), (PROSE, Self::Prose)];
        kinds.into_iter().find(|(words, _)| is_listed(words, word)).map(|(_, syntax)| syntax)
    }

    fn of_shebang(text: &str) -> Option<Self> {
        let line = text.strip_prefix("#!")?.lines().next()?;
        let is_shell = line.split([' ', '/']).any(|word| is_listed("ash bash dash fish ksh sh zsh", word));
        if is_shell {
            Some(Self::Shell)
        } else if line.trim_start().starts_with('/') {
            Some(Self::Code)
        } else {
            None
        }
    }
}

fn is_listed(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::Syntax::{self, Code, Prose, Settings, Shell, Translations};

    #[test]
    fn the_name_and_the_first_line_decide() {
        for (path, syntax) in [
            ("conf/DB.INI", Settings),
            ("values.yaml.j2", Settings),
            (".env.example", Settings),
            (".env.staging", Settings),
            (".npmrc", Settings),
            (".envrc", Shell),
            ("docker/Dockerfile.prod", Shell),
            ("README.md", Prose),
            ("web/locales/de/login.json", Translations),
            ("locales/load.py", Code),
            ("app.py", Code),
            ("env.lua", Code),
            ("Jenkinsfile", Code),
        ] {
            assert_eq!(Syntax::of_file(path, ""), syntax, "{path}");
        }
        assert_eq!(Syntax::of_file("bin/deploy", "#!/usr/bin/env bash\n"), Shell);
        assert_eq!(Syntax::of_file("bin/deploy", "#!/usr/bin/env python3\n"), Code);
    }
}
