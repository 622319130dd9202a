//! Finds what keeps a script from giving the same result twice: unpinned versions, the clock and randomness.

use super::command::{Command, Operator, is_listed};
use super::files::SHELLS;
use super::rule::{self, Rule};
use super::wrappers::commands;

struct Installer {
    programs: &'static str,
    /// The subcommands that install named packages.
    subcommands: &'static str,
    /// The text between a package's name and its version.
    version_separator: &'static str,
}

const INSTALLERS: &[Installer] = &[
    Installer { programs: "pip pip3 pipx uv poetry pipenv", subcommands: "install add", version_separator: "==" },
    Installer { programs: "npm pnpm yarn bun", subcommands: "install i add", version_separator: "@" },
    Installer { programs: "go", subcommands: "install get", version_separator: "@" },
    Installer { programs: "cargo", subcommands: "install add", version_separator: "@" },
    Installer { programs: "gem", subcommands: "install", version_separator: ":" },
    Installer {
        programs: "apt apt-get apk conda mamba micromamba",
        subcommands: "install add",
        version_separator: "=",
    },
];
/// The options of installers whose next argument is a value, not a package.
const OPTIONS_WITH_VALUE: &str = "-r -c -e -i -t -n -F --requirement --constraint --editable --index-url \
    --extra-index-url --target --path --root --features --prefix --registry --python --group --filter --virtual";
/// Commands that fetch the newest version of something.
const FETCHES_LATEST: &[Rule] = &[
    ("npm pnpm yarn bun bundle poetry composer apt apt-get brew", "upgrade"),
    ("npm pnpm bun bundle poetry composer cargo", "update !--precise"),
    ("git", "clone ..http*|git@*|ssh:* !-b|--branch|--revision"),
    ("git", "pull"),
    ("brew", "install"),
    ("docker podman", "pull|run|create ..*:latest"),
    ("npx bunx pnpx uvx npm pnpm yarn go", "..*@latest|*@next|*@master|*@main"),
];
/// Commands that read the clock or a random source.
const UNREPEATABLE_COMMANDS: &[Rule] = &[
    ("date", "!-d|--date|-r|--reference"),
    ("uuidgen pwgen", ""),
    ("shuf", "!--random-source"),
    ("sort", "-R|--random-sort !--random-source"),
    ("openssl", "rand"),
];
const UNREPEATABLE_VARIABLES: &str = "RANDOM SRANDOM EPOCHSECONDS EPOCHREALTIME";
const UNREPEATABLE_CALLS: &str = "Date.now( Math.random( performance.now( randomUUID( randomBytes( datetime.now( \
    datetime.utcnow( date.today( time.time( time.Now( uuid4( random.random( random.randint( random.choice( \
    SystemTime::now( rand::random(";
/// Programs that treat code in their arguments as text, and do not run it.
const TEXT_PROGRAMS: &str = "echo printf grep egrep rg ag sed git gh cat tee";

/// Returns the first command that fetches something without a pinned version.
pub fn unpinned(script: &str) -> Option<String> {
    let commands = commands(script).ok()?;
    let has_checkout =
        commands.iter().any(|command| command.runs("git") && rule::matches_arguments(command, "checkout|switch"));
    for (index, command) in commands.iter().enumerate() {
        if command.runs("curl wget")
            && command.operator == Operator::Pipe
            && let Some(shell) = commands.get(index + 1).filter(|next| next.runs(SHELLS))
        {
            return Some(format!("{} | {}", command.text(), shell.text()));
        }
        if is_unpinned(command, has_checkout) && !rule::is_dry_run(command) {
            return Some(command.text());
        }
    }
    None
}

/// `has_checkout` says whether the script checks out a revision anywhere, which pins a clone.
fn is_unpinned(command: &Command, has_checkout: bool) -> bool {
    if command.runs("curl wget") && command.operands().any(|url| url.contains("/releases/latest")) {
        return true;
    }
    let is_pinned_clone = has_checkout && rule::matches_arguments(command, "clone");
    if rule::matches_any(FETCHES_LATEST, command) && !is_pinned_clone {
        return true;
    }
    pulls_untagged_image(command) || installs_unpinned_package(command)
}

fn pulls_untagged_image(command: &Command) -> bool {
    command.runs("docker podman")
        && rule::matches_arguments(command, "pull")
        && command.operands().last().is_some_and(|image| !image.contains([':', '$']))
}

fn installs_unpinned_package(command: &Command) -> bool {
    let Some(installer) = INSTALLERS.iter().find(|installer| command.runs(installer.programs)) else { return false };
    if command.has_flag("--version|--vers|--rev|--tag") || (command.runs("gem") && command.has_flag("-v")) {
        return false;
    }
    // The arguments after `run` belong to another program, as in `npm run install`.
    let own_args = command.args().iter().take_while(|arg| *arg != "run");
    let mut args = own_args.skip_while(|arg| !is_listed(installer.subcommands, arg)).skip(1);
    while let Some(arg) = args.next() {
        if is_listed(OPTIONS_WITH_VALUE, arg) {
            args.next();
        } else if is_registry_package(arg) && !is_pinned(arg, installer.version_separator) {
            return true;
        }
    }
    false
}

/// Whether an installer's argument names a package, rather than an option, a local file or a variable.
fn is_registry_package(arg: &str) -> bool {
    let is_archive = [".whl", ".tgz", ".gz", ".deb"].iter().any(|extension| arg.ends_with(extension));
    !arg.starts_with(['-', '.', '/']) && !is_archive && !arg.contains('$')
}

/// Whether a package is given with a commit hash or an exact version.
fn is_pinned(package: &str, version_separator: &str) -> bool {
    let revision = package.rsplit(['@', '#']).next().unwrap_or_default();
    if revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return true;
    }
    let Some((name, version)) = package.rsplit_once(version_separator).or_else(|| package.rsplit_once('@')) else {
        return false;
    };
    let starts_with_number = version.trim_start_matches(['v', '=']).starts_with(|c: char| c.is_ascii_digit());
    !name.is_empty() && starts_with_number && !version.ends_with(['*', 'x'])
}

/// Returns the first command, variable or call that depends on the clock or on randomness.
///
/// The script may also be, or contain, JavaScript or Python.
pub fn unrepeatable(script: &str) -> Option<String> {
    for command in commands(script).unwrap_or_default() {
        if let Some(name) = command.variables.iter().find(|name| is_listed(UNREPEATABLE_VARIABLES, name)) {
            return Some(format!("${name}"));
        }
        if is_unrepeatable_command(&command) || reads_random_device(&command) {
            return Some(command.text());
        }
    }
    script.lines().flat_map(|line| line.trim().split("&&")).find_map(unrepeatable_call)
}

fn is_unrepeatable_command(command: &Command) -> bool {
    // `date = 1` and `date := 1` are assignments in another language.
    let is_assignment = command.args().first().is_some_and(|arg| arg.starts_with(['=', ':']));
    rule::matches_any(UNREPEATABLE_COMMANDS, command) && !is_assignment && !rule::is_dry_run(command)
}

fn reads_random_device(command: &Command) -> bool {
    let is_random_device = |word: &String| word.ends_with("/dev/urandom") || word.ends_with("/dev/random");
    if command.reads.iter().any(is_random_device) {
        return true;
    }
    command.runs("cat head dd od xxd base64") && command.args().iter().any(is_random_device)
}

fn unrepeatable_call(code: &str) -> Option<String> {
    let first_word = code.split_whitespace().next()?;
    if first_word.starts_with('#') || first_word.starts_with("//") || is_listed(TEXT_PROGRAMS, first_word) {
        return None;
    }
    if let Some(call) = UNREPEATABLE_CALLS.split_ascii_whitespace().find(|call| code.contains(call)) {
        return Some(format!("{call})"));
    }
    code.contains("new Date()").then(|| "new Date()".to_owned())
}
