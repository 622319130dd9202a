//! Secret files that leave the machine.

use super::command::{Command, Join, listed};
use super::rule::{self, Rule};
use super::surroundings::Surroundings;

/// Programs that send what they are given on stdin.
const SENDERS: &str = "curl wget http https xh nc ncat netcat socat";
/// Programs that copy their operands to the last one.
const COPIERS: &[Rule] =
    &[("scp rsync rclone", ""), ("aws", "s3 cp|mv|sync"), ("gsutil", "cp|mv"), ("gcloud", "storage cp|mv")];
const PUBLISHERS: &[Rule] = &[("gh glab", "gist|snippet create|new|edit"), ("az", "storage ..upload")];
const UPLOADING_OPTIONS: &str = "-T --upload-file --post-file --body-file";
/// Their value is a key that the program uses, and does not send.
const KEY_OPTIONS: &str = "-i -e -F -o --rsh --exclude --config";
/// Programs that pass a file on whole.
const READERS: &str = "cat base64 gzip tar zip xxd head tail";

/// Follows the content of a secret file through pipes and substitutions.
#[derive(Default)]
pub(super) struct Uploads {
    is_piped_in: bool,
    is_substituted: bool,
}

impl Uploads {
    /// To be called with each command in turn.
    pub fn sends_secret(&mut self, command: &Command, around: &dyn Surroundings) -> bool {
        let is_secret = |path: &str| around.is_secret(path) || path.trim_end_matches('/').ends_with("/.ssh");
        let is_fed = self.is_piped_in || command.reads.iter().any(|path| is_secret(path));
        let is_in_body = self.is_substituted && has_substituted_body(command);
        let passes_on = is_fed || (command.is(READERS) && command.operands().any(is_secret));
        self.is_piped_in = passes_on && command.join == Join::Pipe;
        self.is_substituted = command.substituted && (passes_on || self.is_substituted);

        let after = |options: &'static str| {
            let previous = [""].into_iter().chain(command.args().iter().map(String::as_str));
            command.args().iter().zip(previous).map(move |(arg, previous)| (arg.as_str(), listed(options, previous)))
        };
        let stays_here = command.operands().any(is_loopback);
        if command.is(SENDERS) {
            let is_named =
                after(UPLOADING_OPTIONS).any(|(arg, is_upload)| is_secret(if is_upload { arg } else { attached(arg) }));
            !stays_here && (is_fed || is_in_body || is_named)
        } else if rule::any(COPIERS, command) {
            let files = after(KEY_OPTIONS).filter(|(arg, is_key)| !is_key && !arg.starts_with('-'));
            let files: Vec<&str> = files.map(|(arg, _)| arg).collect();
            let target = files.iter().rposition(|file| file.contains(':')).unwrap_or(0);
            files[..target].iter().any(|file| !file.contains(':') && is_secret(file))
        } else {
            rule::any(PUBLISHERS, command) && (is_fed || command.operands().any(is_secret))
        }
    }
}

/// The file that an argument such as `name=@FILE;type=text` or `--post-file=FILE` attaches.
fn attached(argument: &str) -> &str {
    let after_option = argument.split_once('=').filter(|(option, _)| listed(UPLOADING_OPTIONS, option));
    let file = after_option.or_else(|| argument.rsplit_once(['@', '<'])).map_or("", |(_, file)| file);
    file.split(';').next().unwrap_or_default()
}

/// In a header, a file's content is a credential in use.
fn has_substituted_body(command: &Command) -> bool {
    command.args().windows(2).any(|pair| pair[1].contains("$(...)") && !listed("-H --header -u --user", &pair[0]))
}

fn is_loopback(address: &str) -> bool {
    let host = address.split_once("://").map_or(address, |(_, rest)| rest).split(['/', ':']).next();
    host.is_some_and(|host| listed("localhost 127.0.0.1", host))
}
