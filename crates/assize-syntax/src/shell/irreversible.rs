//! Finds commands whose effect cannot be undone.

use super::artifacts::{finds_only_artifacts, is_artifact};
use super::command::{Command, is_listed};
use super::files::executed_file;
use super::irreversible_rules::TABLES;
use super::lexer::MAX_NESTING;
use super::pushes::PushTracker;
use super::rule;
use super::scratch::ScratchFolders;
use super::surroundings::Surroundings;
use super::uploads::UploadTracker;
use super::wrappers::commands;
use crate::paths::file_name;

const SQL_CLIENTS: &str = "psql mysql mariadb sqlite3 duckdb sqlcmd sqlplus cqlsh clickhouse-client cockroach bq";
const DESTRUCTIVE_MONGO_CALLS: &[&str] = &[".drop(", ".dropDatabase(", ".deleteMany(", ".deleteOne(", ".remove("];
const HARMLESS_DEVICES: &str = "null zero stdout stderr tty fd shm";
const DISKS: &[&str] = &["/dev/sd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/disk", "/dev/mmcblk"];

/// Describes the first command that is clearly irreversible, among scripts that run one after another in one shell.
///
/// A script that nests too deeply to be read counts as irreversible.
pub fn irreversible_in(scripts: &[&str], surroundings: &dyn Surroundings) -> Option<String> {
    let Ok(commands) = scripts.iter().map(|script| commands(script)).collect::<Result<Vec<_>, _>>() else {
        return Some(format!("a script nested more than {MAX_NESTING} levels deep, which cannot be checked"));
    };
    let mut scratch = ScratchFolders::default();
    let mut pushes = PushTracker::default();
    let mut uploads = UploadTracker::default();
    for command in commands.iter().flatten() {
        if let Some(disk) = command.writes.iter().find(|path| DISKS.iter().any(|disk| path.starts_with(disk))) {
            return Some(format!("{} > {disk}", command.text()));
        }
        scratch.track(command, surroundings);
        let is_disposable = |path: &str| is_artifact(path) || scratch.contains(path);
        let is_irreversible = pushes.pushes_to_default_branch(command, surroundings)
            || uploads.sends_secret(command, surroundings)
            || is_destructive(command, &is_disposable);
        if is_irreversible && !rule::is_dry_run(command) {
            return Some(command.text());
        }
    }
    None
}

/// `is_disposable` tells whether a path may be deleted without loss.
fn is_destructive(command: &Command, is_disposable: &dyn Fn(&str) -> bool) -> bool {
    let mut args_and_input = command.args().iter().chain([&command.input]);
    if command.runs(SQL_CLIENTS) {
        return args_and_input.any(|text| is_destructive_sql(text));
    }
    match command.program() {
        "rm" => command.has_flag("-r|-R|--recursive") && !command.operands().all(is_disposable),
        "rimraf" => !command.operands().all(is_disposable),
        "find" => is_destructive_find(command, is_disposable),
        "dd" => args_and_input
            .filter_map(|arg| arg.strip_prefix("of=/dev/")?.split('/').next())
            .any(|device| !is_listed(HARMLESS_DEVICES, device)),
        "curl" | "wget" => sends_http_delete(command),
        "gh" | "glab" if rule::matches_arguments(command, "api") => sends_http_delete(command),
        "mongo" | "mongosh" => {
            args_and_input.any(|text| DESTRUCTIVE_MONGO_CALLS.iter().any(|call| text.contains(call)))
        }
        "redis-cli" | "valkey-cli" => args_and_input
            .flat_map(|text| text.split_whitespace())
            .any(|word| is_listed("flushall flushdb", &word.to_ascii_lowercase())),
        _ => TABLES.iter().any(|rules| rule::matches_any(rules, command)) || runs_deployment_script(command),
    }
}

fn runs_deployment_script(command: &Command) -> bool {
    executed_file(command).is_some_and(|path| file_name(path).split(['.', '-', '_']).next() == Some("deploy"))
}

fn is_destructive_find(find: &Command, is_disposable: &dyn Fn(&str) -> bool) -> bool {
    let runs_rm = find.args_with_previous().any(|(action, program)| action.starts_with("-exec") && program == "rm");
    let deletes = runs_rm || find.has_flag("-delete");
    if !deletes || finds_only_artifacts(find) {
        return false;
    }
    let roots: Vec<&String> = find.args().iter().take_while(|arg| !arg.starts_with('-')).collect();
    // Without a root, `find` searches the current folder.
    roots.is_empty() || !roots.iter().all(|root| is_disposable(root))
}

fn sends_http_delete(command: &Command) -> bool {
    command.args_with_previous().any(|(previous, arg)| {
        let follows_short_option = previous.starts_with('-') && previous.ends_with('X');
        let is_method = follows_short_option || is_listed("--request --method", previous);
        let arg = arg.to_ascii_lowercase();
        (is_method && arg == "delete") || is_listed("-xdelete --request=delete --method=delete", &arg)
    })
}

/// Whether an argument or the input of a database client drops or deletes data.
fn is_destructive_sql(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    // The SQL may be attached to its option, as in `--command=SQL` or `-cSQL`.
    let sql = match text.split_once('=') {
        Some((option, value)) if option.starts_with("--") && !option.contains(' ') => value,
        _ => text.strip_prefix("-c").or_else(|| text.strip_prefix("-e")).unwrap_or(&text),
    };
    let without_comments = sql.lines().filter_map(|line| line.split("-- ").next()).collect::<Vec<_>>().join(" ");
    let without_strings = without_comments.split('\'').step_by(2).collect::<Vec<_>>().join(" ");
    without_strings.split(';').any(is_destructive_statement)
}

fn is_destructive_statement(statement: &str) -> bool {
    let words: Vec<_> = statement.split_whitespace().collect();
    matches!(words.as_slice(), ["drop" | "truncate" | "delete", _, ..])
        || words.windows(2).any(|pair| matches!(pair, ["drop", "column" | "table" | "partition"] | ["delete", "from"]))
}
