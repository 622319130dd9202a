//! Writes the rules and the code to the temporary folders in which Semgrep runs.
//!
//! Rules and code are in separate folders, and Semgrep starts in the rules' folder. A change can therefore neither
//! replace a pack nor influence Semgrep's launcher with a file such as `.python-version`. Rules also get the same ids
//! as they would in the repository, since Semgrep derives an id from the pack's relative path.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use assize_core::text::decode;
use assize_system::Scratch;

use super::RulePack;
use crate::Target;
use crate::external::TargetsByPath;

const RULES: &str = "rules";
const CODE: &str = "code";
/// The code's folder as it is passed to Semgrep. Each path in the report starts with it.
const CODE_FROM_RULES: &str = "../code/";
const IGNORE_FILE: &str = ".semgrepignore";

pub(super) struct Workspace {
    scratch: Scratch,
    /// The value of `--config` for each pack.
    configs: Vec<String>,
}

impl Workspace {
    pub(super) fn new(packs: &[RulePack], files: &TargetsByPath<'_>) -> io::Result<Self> {
        Self::write(Scratch::new()?, packs, files).map_err(assize_system::in_temp_folder)
    }

    fn write(scratch: Scratch, packs: &[RulePack], files: &TargetsByPath<'_>) -> io::Result<Self> {
        let rules = scratch.path().join(RULES);
        let code = scratch.path().join(CODE);
        fs::create_dir(&rules)?;
        let mut configs = Vec::new();
        for pack in packs {
            configs.push(match pack {
                RulePack::File { path, content } => write_pack(&rules, path, content).map_err(with_path(path))?,
                RulePack::Registry(name) => name.clone(),
            });
        }
        for target in files.values() {
            write_target(&code, target).map_err(with_path(target.path))?;
        }
        // Without an ignore file, Semgrep applies a list of its own: tests/, vendor/, *.min.js and more.
        OpenOptions::new().create(true).append(true).open(code.join(IGNORE_FILE)).map_err(with_path(IGNORE_FILE))?;
        // `.hg` marks the project's root, so `paths:` filters start here even if the temporary folder is in a
        // repository.
        assize_system::create_folders(code.join(".hg"))?;
        Ok(Self { scratch, configs })
    }

    /// Points `command` at the rules and the code. Naming one folder keeps file names out of the arguments.
    pub(super) fn configure(&self, command: &mut Command) {
        command.current_dir(self.scratch.path().join(RULES));
        command.args(self.configs.iter().flat_map(|config| ["--config", config])).arg(CODE_FROM_RULES);
    }

    /// Removes the temporary folders from a message of Semgrep's.
    pub(super) fn strip_folders(&self, message: &str) -> String {
        let inside = |folder| format!("{}/{folder}/", self.scratch.path().display());
        message.replace(&inside(RULES), "").replace(&inside(CODE), "").replace(CODE_FROM_RULES, "")
    }
}

/// Returns the path in the repository that a path in Semgrep's report stands for.
pub(super) fn repository_path(reported: &str) -> &str {
    reported.strip_prefix(CODE_FROM_RULES).unwrap_or(reported)
}

/// Writes a pack, and returns the value of `--config` for it.
fn write_pack(rules: &Path, path: &str, content: &[u8]) -> io::Result<String> {
    let mut relative: PathBuf =
        Path::new(path).components().filter(|part| matches!(part, Component::Normal(_))).collect();
    // A policy and a repository may have packs of the same name. Renaming the file does not change the rules' ids.
    while rules.join(&relative).exists() {
        relative.set_file_name(format!("_{}", relative.file_name().unwrap_or_default().display()));
    }
    write_new(&rules.join(&relative), &decode(content))?;
    // The dot keeps a folder called `p` or `r` from being read as a name in the registry.
    Ok(format!("./{}", relative.display()))
}

fn write_target(code: &Path, target: &Target<'_>) -> io::Result<()> {
    let path = Path::new(target.path);
    if !path.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    let text = target.text.text();
    if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(IGNORE_FILE)) {
        // Commenting out every line keeps the file from hiding code, while its text is still scanned.
        return write_new(&code.join(path), &format!("#{}", text.replace('\r', " ").replace('\n', "\n#")));
    }
    write_new(&code.join(path), text)
}

/// Fails if the file exists. On a file system that ignores case, one file would otherwise silently replace another.
fn write_new(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        assize_system::create_folders(folder)?;
    }
    // Semgrep tells a script's language from its first line only if the file is executable.
    let mode = if text.starts_with("#!") { 0o700 } else { 0o600 };
    OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?.write_all(text.as_bytes())
}

/// Returns a function that adds `path` to the message of an error.
fn with_path(path: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{path}: {error}"))
}
