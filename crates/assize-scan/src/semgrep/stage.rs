//! The folders that Semgrep works in.
//!
//! Rules and code are kept apart, and Semgrep starts among the rules. So a change can neither replace a pack nor
//! steer the launcher with a file such as `.python-version`, and rules get the names that they have in the repository.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use assize_core::text::decode;
use assize_system::Scratch;

use super::RulePack;
use crate::Target;
use crate::outside::Files;

const RULES: &str = "rules";
const CODE: &str = "code";
/// The code's folder as Semgrep is given it, and so the start of the paths in its report.
const CODE_FROM_RULES: &str = "../code/";
const IGNORE_FILE: &str = ".semgrepignore";

pub(super) struct Stage {
    scratch: Scratch,
    configs: Vec<String>,
}

impl Stage {
    pub(super) fn new(packs: &[RulePack], files: &Files<'_>) -> io::Result<Self> {
        let scratch = Scratch::new()?;
        let rules = scratch.path().join(RULES);
        let code = scratch.path().join(CODE);
        fs::create_dir(&rules)?;
        let configs = packs.iter().map(|pack| match pack {
            RulePack::File { path, content } => write_pack(&rules, path, content).map_err(naming(path)),
            RulePack::Registry(name) => Ok(name.clone()),
        });
        let configs = configs.collect::<io::Result<_>>()?;
        for target in files.values() {
            write_target(&code, target).map_err(naming(target.path))?;
        }
        // Without an ignore file, Semgrep applies a list of its own: tests/, vendor/, *.min.js and more.
        OpenOptions::new().create(true).append(true).open(code.join(IGNORE_FILE)).map_err(naming(IGNORE_FILE))?;
        // This marks a project's root, to which `paths:` filters refer even if a repository lies further up.
        assize_system::create_folders(code.join(".hg"))?;
        Ok(Self { scratch, configs })
    }

    /// Points `command` at the rules and the code. Naming one folder keeps file names out of the arguments.
    pub(super) fn direct(&self, command: &mut Command) {
        command.current_dir(self.scratch.path().join(RULES));
        command.args(self.configs.iter().flat_map(|config| ["--config", config])).arg(CODE_FROM_RULES);
    }

    /// A message of Semgrep's without the temporary folders.
    pub(super) fn unstaged(&self, message: &str) -> String {
        let inside = |folder| format!("{}/{folder}/", self.scratch.path().display());
        message.replace(&inside(RULES), "").replace(&inside(CODE), "").replace(CODE_FROM_RULES, "")
    }
}

/// The path in the repository that a path in Semgrep's report stands for.
pub(super) fn repository_path(reported: &str) -> &str {
    reported.strip_prefix(CODE_FROM_RULES).unwrap_or(reported)
}

/// Writes a pack, and gives the value of `--config` for it.
fn write_pack(rules: &Path, path: &str, content: &[u8]) -> io::Result<String> {
    let mut place: PathBuf = Path::new(path).components().filter(|part| matches!(part, Component::Normal(_))).collect();
    // A policy and a repository may each have a pack of one name. Only the folders go into a rule's name.
    while rules.join(&place).exists() {
        place.set_file_name(format!("_{}", place.file_name().unwrap_or_default().display()));
    }
    write_new(&rules.join(&place), &decode(content))?;
    // The dot keeps a folder called `p` or `r` from being read as a name in the registry.
    Ok(format!("./{}", place.display()))
}

fn write_target(code: &Path, target: &Target<'_>) -> io::Result<()> {
    let path = Path::new(target.path);
    if !path.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    let text = target.text.text();
    if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(IGNORE_FILE)) {
        // As comments its lines ignore nothing, yet can still be scanned.
        return write_new(&code.join(path), &format!("#{}", text.replace('\r', " ").replace('\n', "\n#")));
    }
    write_new(&code.join(path), text)
}

/// Never overwrites: where the file system ignores case, one file would silently stand in for two.
fn write_new(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), assize_system::create_folders)?;
    // Semgrep tells a script's language from its first line only if the file is executable.
    let mode = if text.starts_with("#!") { 0o700 } else { 0o600 };
    OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?.write_all(text.as_bytes())
}

fn naming(path: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{path}: {error}"))
}
