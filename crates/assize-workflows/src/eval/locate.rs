//! Finds the repository of a case on this machine. Nothing is ever cloned.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_config::{Commit, LoadedConfig, Overrides, Setup};
use assize_core::yaml::FileError;
use assize_git::{ChangeSpec, GitError, Repository};
use assize_host::{Host, Refusal};

use super::cases::Case;
use super::options::Options;

/// The shortest abbreviation that is treated as a commit id.
const MIN_ID_DIGITS: usize = 7;

pub(super) fn change(case: &Case) -> ChangeSpec {
    ChangeSpec::Range { base: case.base.clone(), head: Some(case.head.clone()) }
}

/// Returns the folder of the first repository that has the case's commits.
///
/// The repository's configuration is checked too, so that a mistake in it is found before any money is spent.
pub(super) fn find_repository(host: &Host, options: &Options, case: &Case) -> Result<PathBuf, Refusal> {
    let refuse = |message| FileError { file: options.cases.display().to_string(), line: case.line, message }.into();
    let mut folders = candidate_folders(host, options, case);
    let named_count = folders.len();
    // The current repository is tried only for commit ids, because any repository has a branch such as `main`.
    if is_commit_id(&case.base) && is_commit_id(&case.head) {
        folders.push(host.dir.clone());
    }

    let mut first_error = None;
    for (index, dir) in folders.into_iter().enumerate() {
        let is_only_a_guess = index >= named_count;
        match base_commit(host, &dir, case) {
            Ok(base) => {
                let overrides = Overrides::read(host, options.config.as_deref(), None, None)?;
                let setup = LoadedConfig::for_change(&base, &overrides).and_then(|loaded| Setup::read(loaded, &[]));
                return match setup {
                    Ok(_) => Ok(dir),
                    Err(timeout @ Refusal::Git(GitError::TimedOut)) => Err(timeout),
                    Err(error) => Err(refuse(format!("in {}: {error}", dir.display()))),
                };
            }
            Err(error @ (GitError::TimedOut | GitError::Unavailable(_))) => return Err(error.into()),
            Err(GitError::NotARepository { .. } | GitError::UnknownRef { .. }) if is_only_a_guess => {}
            Err(error) => {
                first_error.get_or_insert_with(|| explain_git_error(&dir, case, error));
            }
        }
    }
    Err(refuse(first_error.unwrap_or_else(|| explain_missing_repository(options, case))))
}

/// Resolves the case's change in the repository at `dir`, and returns the commit that its configuration is read from.
fn base_commit(host: &Host, dir: &Path, case: &Case) -> Result<Commit, GitError> {
    let mut repository = Repository::discover(dir, host.deadline)?;
    let trusted = repository.change(&change(case))?.trusted;
    Ok(Commit::new(&Arc::new(repository), trusted))
}

/// Returns the existing folders that the case's `repository` may name: relative to the cases file, to the current
/// folder, or to `--repos`.
fn candidate_folders(host: &Host, options: &Options, case: &Case) -> Vec<PathBuf> {
    let beside_cases = options.cases.parent().unwrap_or(Path::new(""));
    let mut folders = vec![beside_cases.join(&case.repository), PathBuf::from(&case.repository)];
    if let (Some(repos), Some(name)) = (&options.repos, short_name(&case.repository)) {
        folders.extend([repos.join(&case.repository), repos.join(name)]);
    }
    folders.into_iter().map(|folder| host.dir.join(folder)).filter(|folder| folder.is_dir()).collect()
}

/// Returns `NAME` if `repository` has the form `OWNER/NAME`, as on a forge.
fn short_name(repository: &str) -> Option<&str> {
    let is_name = |part: &str| part.chars().all(is_shell_safe) && !part.trim_matches('.').is_empty();
    let (_, name) = repository.rsplit_once('/')?;
    if repository.split('/').all(is_name) { Some(name) } else { None }
}

fn is_commit_id(name: &str) -> bool {
    name.len() >= MIN_ID_DIGITS && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_shell_safe(character: char) -> bool {
    character.is_ascii_alphanumeric() || "/._-".contains(character)
}

/// Quotes one word of a command that the user may paste into a shell.
fn shell_quote(word: &str) -> String {
    if word.chars().all(is_shell_safe) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Says why the folder cannot be used, with the git command that would fix that.
fn explain_git_error(dir: &Path, case: &Case, error: GitError) -> String {
    let dir = shell_quote(&dir.components().collect::<PathBuf>().to_string_lossy());
    match error {
        GitError::UnknownRef { name, shallow } => {
            let deepen = if shallow { " --unshallow" } else { "" };
            let base = shell_quote(&case.base);
            let head = shell_quote(&case.head);
            format!("{dir} has no commit {name:?}; run `git -C {dir} fetch{deepen} origin {base} {head}`")
        }
        GitError::NotARepository { cause, .. } => {
            format!("{dir} is not a git repository ({cause}); run `git clone URL {dir}`")
        }
        other => format!("in {dir}: {other}"),
    }
}

fn explain_missing_repository(options: &Options, case: &Case) -> String {
    let name = &case.repository;
    if short_name(name).is_none() {
        return format!("there is no repository {name:?}; mend the path, or run `git clone URL {}`", shell_quote(name));
    }
    let (repos, flag) = match options.repos.as_deref() {
        Some(dir) => (dir, ""),
        None => (Path::new("repos"), " and add --repos repos"),
    };
    let target = shell_quote(&repos.join(name).to_string_lossy());
    format!("there is no clone of {name}; if it is on GitHub, run `git clone https://github.com/{name} {target}`{flag}")
}
