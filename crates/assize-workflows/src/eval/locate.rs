//! Finding the repository of a case on this machine. Nothing is ever cloned.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_config::{Commit, LoadedConfig, Overrides, Setup};
use assize_core::yaml::FileError;
use assize_git::{ChangeSpec, GitError, Repository};
use assize_host::{Host, Refusal};

use super::Options;
use super::cases::Case;

/// The shortest abbreviation that is taken for a commit's id.
const MIN_ID_DIGITS: usize = 7;

pub(super) fn change(case: &Case) -> ChangeSpec {
    ChangeSpec::Range { base: case.base.clone(), head: Some(case.head.clone()) }
}

/// The first repository that holds the case's commits. Its configuration is checked too, while nothing is spent.
pub(super) fn repository(host: &Host, options: &Options, case: &Case) -> Result<PathBuf, Refusal> {
    let refusal = |message| FileError { file: options.cases.display().to_string(), line: case.line, message }.into();
    let named = named_folders(host, options, case).into_iter().map(|dir| (dir, true));
    // Every repository has a `main`: only ids show that the current one is the one meant.
    let current = (is_id(&case.base) && is_id(&case.head)).then(|| (host.dir.clone(), false));
    let mut first_fault = None;
    for (dir, is_named) in named.chain(current) {
        let opened = Repository::discover(&dir, host.deadline)
            .and_then(|mut repository| Ok((repository.change(&change(case))?, repository)));
        match opened {
            Ok((change, repository)) => {
                let overrides = Overrides::read(host, options.config.as_deref(), None, None)?;
                let base = Commit::new(&Arc::new(repository), change.trusted);
                let checked = LoadedConfig::for_change(&base, &overrides).and_then(|loaded| Setup::read(loaded, &[]));
                return match checked {
                    Ok(_) => Ok(dir),
                    Err(late @ Refusal::Git(GitError::TimedOut)) => Err(late),
                    Err(fault) => Err(refusal(format!("in {}: {fault}", dir.display()))),
                };
            }
            Err(error @ (GitError::TimedOut | GitError::Unavailable(_))) => return Err(error.into()),
            Err(GitError::NotARepository { .. } | GitError::UnknownRef { .. }) if !is_named => {}
            Err(error) => first_fault = first_fault.or_else(|| Some(explain(&dir, case, error))),
        }
    }
    Err(refusal(first_fault.unwrap_or_else(|| missing(options, case))))
}

fn named_folders(host: &Host, options: &Options, case: &Case) -> Vec<PathBuf> {
    let beside_cases = options.cases.parent().unwrap_or(Path::new(""));
    let mut folders = vec![beside_cases.join(&case.repository), PathBuf::from(&case.repository)];
    if let (Some(repos), Some(name)) = (&options.repos, forge_name(&case.repository)) {
        folders.extend([repos.join(&case.repository), repos.join(name)]);
    }
    folders.into_iter().map(|folder| host.dir.join(folder)).filter(|folder| folder.is_dir()).collect()
}

/// The NAME of `OWNER/NAME`.
fn forge_name(repository: &str) -> Option<&str> {
    let is_name = |part: &str| part.chars().all(is_plain) && !part.trim_matches('.').is_empty();
    repository.rsplit_once('/').filter(|_| repository.split('/').all(is_name)).map(|(_, name)| name)
}

fn is_id(name: &str) -> bool {
    name.len() >= MIN_ID_DIGITS && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "/._-".contains(character)
}

/// One word of a command that a person may paste into a shell.
fn quoted(word: &str) -> String {
    if word.chars().all(is_plain) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn explain(dir: &Path, case: &Case, error: GitError) -> String {
    let dir = quoted(&dir.components().collect::<PathBuf>().to_string_lossy());
    match error {
        GitError::UnknownRef { name, shallow } => {
            let deepen = if shallow { " --unshallow" } else { "" };
            let (base, head) = (quoted(&case.base), quoted(&case.head));
            format!("{dir} has no commit {name:?}; run `git -C {dir} fetch{deepen} origin {base} {head}`")
        }
        GitError::NotARepository { cause, .. } => {
            format!("{dir} is not a git repository ({cause}); run `git clone URL {dir}`")
        }
        other => format!("in {dir}: {other}"),
    }
}

fn missing(options: &Options, case: &Case) -> String {
    let name = &case.repository;
    if forge_name(name).is_none() {
        return format!("there is no repository {name:?}; mend the path, or run `git clone URL {}`", quoted(name));
    }
    let (repos, flag) =
        options.repos.as_deref().map_or((Path::new("repos"), " and add --repos repos"), |dir| (dir, ""));
    let target = quoted(&repos.join(name).to_string_lossy());
    format!("there is no clone of {name}; if it is on GitHub, run `git clone https://github.com/{name} {target}`{flag}")
}
