//! What keeps a script from giving the same result twice.

use super::command::{Command, listed};
use super::rule::{self, Rule};
use super::wrappers::{SHELLS, commands};

/// Programs, the subcommands that fetch named packages, and what precedes a version in a package's name.
const INSTALLERS: &[(&str, &str, &str)] = &[
    ("pip pip3 pipx uv poetry pipenv", "install add", "=="),
    ("npm pnpm yarn bun", "install i add", "@"),
    ("go", "install get", "@"),
    ("cargo", "install add", "@"),
    ("gem", "install", ":"),
    ("apt apt-get apk conda mamba micromamba", "install add", "="),
];
const VALUED: &str = "-r -c -e -i -t -n -F --requirement --constraint --editable --index-url --extra-index-url --target \
    --path --root --features --prefix --registry --python --group --filter --virtual";
const FLOATING: &[Rule] = &[
    ("npm pnpm yarn bun bundle poetry composer apt apt-get brew", "upgrade"),
    ("npm pnpm bun bundle poetry composer cargo", "update !--precise"),
    ("git", "clone ..http*|git@*|ssh:* !-b|--branch|--revision"),
    ("git", "pull"),
    ("brew", "install"),
    ("docker podman", "pull|run|create ..*:latest"),
    ("npx bunx pnpx uvx npm pnpm yarn go", "..*@latest|*@next|*@master|*@main"),
];
const UNREPEATABLE: &[Rule] = &[
    ("date", "!-d|--date|-r|--reference"),
    ("uuidgen pwgen", ""),
    ("shuf", "!--random-source"),
    ("sort", "-R|--random-sort !--random-source"),
    ("openssl", "rand"),
];
const VARIABLES: &str = "RANDOM SRANDOM EPOCHSECONDS EPOCHREALTIME";
const CALLS: &str = "Date.now( Math.random( performance.now( randomUUID( randomBytes( datetime.now( datetime.utcnow( \
    date.today( time.time( time.Now( uuid4( random.random( random.randint( random.choice( SystemTime::now( rand::random(";
const TEXT_ONLY: &str = "echo printf grep egrep rg ag sed git gh cat tee";

/// The first command that fetches something whose version is not fixed.
pub fn unpinned(script: &str) -> Option<String> {
    let commands = commands(script).ok()?;
    let checks_out = commands.iter().any(|command| command.is("git") && rule::meets(command, "checkout|switch"));
    commands.iter().enumerate().find_map(|(index, command)| {
        let downloads = command.is("curl wget");
        let piped = downloads && command.join == super::command::Join::Pipe;
        if let Some(shell) = commands.get(index + 1).filter(|next| piped && next.is(SHELLS)) {
            return Some(format!("{} | {}", command.text(), shell.text()));
        }
        let floats = (downloads && command.operands().any(|url| url.contains("/releases/latest")))
            || (rule::any(FLOATING, command) && !(checks_out && rule::meets(command, "clone")))
            || pulls_untagged(command)
            || installs_unpinned(command);
        (floats && !rule::is_rehearsal(command)).then(|| command.text())
    })
}

fn pulls_untagged(command: &Command) -> bool {
    command.is("docker podman")
        && rule::meets(command, "pull")
        && command.operands().last().is_some_and(|image| !image.contains([':', '$']))
}

fn installs_unpinned(command: &Command) -> bool {
    let Some(&(_, verbs, mark)) = INSTALLERS.iter().find(|row| command.is(row.0)) else { return false };
    if command.has("--version|--vers|--rev|--tag") || (command.is("gem") && command.has("-v")) {
        return false;
    }
    let mut args = command.args().iter().take_while(|arg| *arg != "run").skip_while(|arg| !listed(verbs, arg)).skip(1);
    while let Some(arg) = args.next() {
        let local =
            arg.starts_with(['-', '.', '/']) || [".whl", ".tgz", ".gz", ".deb"].iter().any(|e| arg.ends_with(e));
        if listed(VALUED, arg) {
            args.next();
        } else if !local && !arg.contains('$') && !is_pinned(arg, mark) {
            return true;
        }
    }
    false
}

fn is_pinned(package: &str, mark: &str) -> bool {
    let commit =
        package.rsplit(['@', '#']).next().is_some_and(|r| r.len() >= 7 && r.bytes().all(|b| b.is_ascii_hexdigit()));
    commit
        || package.rsplit_once(mark).or_else(|| package.rsplit_once('@')).is_some_and(|(name, version)| {
            !name.is_empty()
                && version.trim_start_matches(['v', '=']).starts_with(|c: char| c.is_ascii_digit())
                && !version.ends_with(['*', 'x'])
        })
}

/// The first command, variable or call that depends on the clock or on randomness. Also reads JavaScript and Python.
pub fn unrepeatable(script: &str) -> Option<String> {
    let in_shell = commands(script).unwrap_or_default().iter().find_map(|command| {
        if let Some(name) = command.variables.iter().find(|name| listed(VARIABLES, name)) {
            return Some(format!("${name}"));
        }
        let device = |word: &String| word.ends_with("/dev/urandom") || word.ends_with("/dev/random");
        let is_code = command.args().first().is_some_and(|arg| arg.starts_with(['=', ':']));
        let found = (rule::any(UNREPEATABLE, command) && !is_code && !rule::is_rehearsal(command))
            || command.reads.iter().any(device)
            || (command.is("cat head dd od xxd base64") && command.args().iter().any(device));
        found.then(|| command.text())
    });
    in_shell.or_else(|| script.lines().flat_map(|line| line.trim().split("&&")).find_map(unrepeatable_call))
}

fn unrepeatable_call(code: &str) -> Option<String> {
    let first = code.split_whitespace().next()?;
    if first.starts_with('#') || first.starts_with("//") || listed(TEXT_ONLY, first) {
        return None;
    }
    let call = CALLS.split_ascii_whitespace().find(|call| code.contains(call));
    call.map(|call| format!("{call})")).or_else(|| code.contains("new Date()").then(|| "new Date()".into()))
}
