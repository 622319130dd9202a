//! Finds commands that send a secret file to another machine.

use super::command::{Command, Operator, SUBSTITUTION, is_listed};
use super::rule::{self, Rule};
use super::surroundings::Surroundings;

/// Programs that can send their standard input over the network.
const NETWORK_CLIENTS: &str = "curl wget http https xh nc ncat netcat socat";
/// Programs that copy their operands to the last operand.
const COPIERS: &[Rule] =
    &[("scp rsync rclone", ""), ("aws", "s3 cp|mv|sync"), ("gsutil", "cp|mv"), ("gcloud", "storage cp|mv")];
/// Programs that publish their operands or their standard input.
const PUBLISHERS: &[Rule] = &[("gh glab", "gist|snippet create|new|edit"), ("az", "storage ..upload")];
/// The options whose value is a file to upload.
const UPLOAD_OPTIONS: &str = "-T --upload-file --post-file --body-file";
/// The options of copiers whose value is not copied, such as the key in `scp -i id_rsa`.
const NOT_COPIED_OPTIONS: &str = "-i -e -F -o --rsh --exclude --config";
/// Programs that write the content of a file to their output.
const FILE_READERS: &str = "cat base64 gzip tar zip xxd head tail";

/// Tracks the content of a secret file through pipes and substitutions.
#[derive(Default)]
pub(super) struct UploadTracker {
    /// Whether the previous command pipes a secret into the next command.
    secret_in_pipe: bool,
    /// Whether a substitution in the next command outputs a secret.
    secret_in_substitution: bool,
}

impl UploadTracker {
    /// Must be called with every command of the script, in order.
    pub fn sends_secret(&mut self, command: &Command, surroundings: &dyn Surroundings) -> bool {
        let is_secret = |path: &str| surroundings.is_secret(path) || path.trim_end_matches('/').ends_with("/.ssh");
        let secret_in_input = self.secret_in_pipe || command.reads.iter().any(|path| is_secret(path));
        let secret_in_body = self.secret_in_substitution && has_substituted_body(command);
        let secret_in_output = secret_in_input || (command.runs(FILE_READERS) && command.operands().any(is_secret));
        self.secret_in_pipe = secret_in_output && command.operator == Operator::Pipe;
        self.secret_in_substitution = command.is_substituted && (secret_in_output || self.secret_in_substitution);

        if command.runs(NETWORK_CLIENTS) {
            let attaches_secret =
                command.args_with_previous().any(|(previous, arg)| is_secret(attached_file(previous, arg)));
            !command.operands().any(is_loopback) && (secret_in_input || secret_in_body || attaches_secret)
        } else if rule::matches_any(COPIERS, command) {
            files_copied_to_remote(command).into_iter().any(is_secret)
        } else {
            rule::matches_any(PUBLISHERS, command) && (secret_in_input || command.operands().any(is_secret))
        }
    }
}

/// Returns the file that an argument attaches, as in `-T FILE`, `--post-file=FILE` or `name=@FILE;type=text`. The
/// result is empty if the argument attaches nothing.
fn attached_file<'a>(previous: &str, arg: &'a str) -> &'a str {
    if is_listed(UPLOAD_OPTIONS, previous) {
        return arg;
    }
    let after_option = arg.split_once('=').filter(|(option, _)| is_listed(UPLOAD_OPTIONS, option));
    let file = after_option.or_else(|| arg.rsplit_once(['@', '<'])).map_or("", |(_, file)| file);
    file.split(';').next().unwrap_or_default()
}

/// Returns the local files before the last remote operand. A remote operand has a colon, as in `host:path`.
fn files_copied_to_remote(command: &Command) -> Vec<&str> {
    let mut files: Vec<&str> = command
        .args_with_previous()
        .filter(|(previous, arg)| !is_listed(NOT_COPIED_OPTIONS, previous) && !arg.starts_with('-'))
        .map(|(_, arg)| arg)
        .collect();
    let destination = files.iter().rposition(|file| file.contains(':')).unwrap_or(0);
    files.truncate(destination);
    files.retain(|file| !file.contains(':'));
    files
}

/// Whether an argument contains a substitution. Headers and logins do not count, since a credential is meant to be
/// sent there.
fn has_substituted_body(command: &Command) -> bool {
    let mut pairs = command.args().windows(2);
    pairs.any(|pair| pair[1].contains(SUBSTITUTION) && !is_listed("-H --header -u --user", &pair[0]))
}

fn is_loopback(address: &str) -> bool {
    let host = address.split_once("://").map_or(address, |(_, rest)| rest).split(['/', ':']).next();
    host.is_some_and(|host| is_listed("localhost 127.0.0.1", host))
}
