//! Finds the commands that a script really runs, behind keywords and behind wrappers such as `sudo`, `xargs` or `ssh`.

use super::artifacts::finds_only_artifacts;
use super::command::{Command, Operator, is_assignment, is_listed, skip_options};
use super::files::SHELLS;
use super::lexer::{MAX_NESTING, TooDeep, split};
use crate::paths::file_name;

/// The shell keywords that may come directly before a command.
const KEYWORDS: &str = "if then else elif do while until ! {";

/// What a wrapper's remaining arguments are.
#[derive(Clone, Copy, PartialEq)]
enum Inner {
    Command,
    /// A command from a package that the wrapper may download. The wrapper therefore also counts as a command.
    Package,
    RemoteCommand,
    /// Text that a shell parses.
    Script,
    RemoteScript,
}

/// A program that runs another command. Its lists are separated by spaces.
struct Wrapper {
    programs: &'static str,
    inner: Inner,
    /// If this is not empty, one of these words must be the first argument.
    subcommands: &'static str,
    options_with_value: &'static str,
    /// Whether one operand comes before the inner command, such as the host of `ssh` or the duration of `timeout`.
    has_target: bool,
}

impl Wrapper {
    const fn new(programs: &'static str, inner: Inner) -> Self {
        Self { programs, inner, subcommands: "", options_with_value: "", has_target: false }
    }

    const fn subcommands(self, subcommands: &'static str) -> Self {
        Self { subcommands, ..self }
    }

    const fn options(self, options_with_value: &'static str) -> Self {
        Self { options_with_value, ..self }
    }

    const fn with_target(self) -> Self {
        Self { has_target: true, ..self }
    }

    /// Returns the words that `command` passes on, if it is a use of this wrapper.
    fn inner_words(&self, command: &Command) -> Option<Vec<String>> {
        if !command.runs(self.programs) {
            return None;
        }
        let mut rest = command.args();
        if command.runs("docker podman") && rest.first()? == "compose" {
            rest = skip_options(rest.get(1..)?, "-f -p");
        }
        if !self.subcommands.is_empty() {
            rest = rest.split_first().filter(|(first, _)| is_listed(self.subcommands, first))?.1;
        }
        rest = skip_options(rest, self.options_with_value);
        if self.has_target {
            rest = skip_options(rest.get(1..)?, self.options_with_value);
        }
        let mut words = rest.to_vec();
        // `lerna@8` runs `lerna`. An `@` at the start is part of the name, as in `@scope/tool`.
        if self.inner == Inner::Package
            && let Some(package) = words.first_mut()
            && let Some(version_start) = package.rfind('@').filter(|&at| at > 0)
        {
            package.truncate(version_start);
        }
        // `xargs` adds arguments that are not known here.
        if command.runs("xargs") && !words.is_empty() {
            words.push("$@".into());
        }
        Some(words)
    }
}

const WRAPPERS: &[Wrapper] = &[
    Wrapper::new("sudo doas", Inner::Command).options("-u -g -h -p -C -D --user --group"),
    Wrapper::new("env", Inner::Command).options("-u -C --unset --chdir"),
    Wrapper::new("time nohup exec command builtin setsid busybox stdbuf", Inner::Command).options("-f -o -a"),
    Wrapper::new("nice ionice", Inner::Command).options("-n -c"),
    Wrapper::new("timeout flock", Inner::Command).options("-s -k -w --signal --kill-after").with_target(),
    Wrapper::new("xargs", Inner::Command).options("-I -n -P -L -d -a -s -E"),
    Wrapper::new("npx bunx pnpx uvx", Inner::Package).options("-p --package --from --with"),
    Wrapper::new("npm pnpm yarn bundle", Inner::Package).subcommands("exec dlx").options("-p --package"),
    Wrapper::new("uv poetry pipenv pipx pdm hatch", Inner::Command)
        .subcommands("run")
        .options("--with --python --group --extra"),
    Wrapper::new("python python3", Inner::Command).subcommands("-m"),
    Wrapper::new("docker podman", Inner::RemoteCommand)
        .subcommands("exec")
        .options("-e -u -w --env --user --workdir")
        .with_target(),
    Wrapper::new("docker-compose", Inner::RemoteCommand).subcommands("exec").options("-e -u -w").with_target(),
    Wrapper::new("kubectl oc", Inner::RemoteCommand)
        .subcommands("exec")
        .options("-n -c --namespace --container")
        .with_target(),
    Wrapper::new("eval", Inner::Script),
    Wrapper::new("ssh", Inner::RemoteScript).options("-i -p -o -l -F -J -L -R -D -b -c -E -S").with_target(),
];

/// Returns the commands that a script runs, in order and without their wrappers.
pub(super) fn commands(script: &str) -> Result<Vec<Command>, TooDeep> {
    let mut out = Vec::new();
    let script = script.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    add_script(&script, &Command::default(), 0, &mut out)?;
    Ok(out)
}

/// Adds the commands of a script. They run where `outer` runs, and the last of them takes `outer`'s operator.
fn add_script(script: &str, outer: &Command, depth: usize, out: &mut Vec<Command>) -> Result<(), TooDeep> {
    let start = out.len();
    let mut piped_text = None;
    for mut command in split(script, depth)? {
        if let Some(text) = piped_text.take()
            && command.input.is_empty()
        {
            command.input = text;
        }
        if command.operator == Operator::Pipe && command.runs("echo printf cat") {
            piped_text = Some(format!("{}\n{}", command.operands().collect::<Vec<_>>().join(" "), command.input));
        }
        command.is_remote = outer.is_remote;
        command.is_substituted |= outer.is_substituted;
        add_command(command, depth, out)?;
    }
    if let Some(last) = out[start..].last_mut() {
        last.operator = outer.operator;
    }
    Ok(())
}

fn add_command(mut command: Command, depth: usize, out: &mut Vec<Command>) -> Result<(), TooDeep> {
    if depth > MAX_NESTING {
        return Err(TooDeep);
    }
    remove_keywords_and_assignments(&mut command);
    let Some((words, inner)) = wrapped_words(&command) else {
        if command.runs("find") {
            add_find_actions(&command, depth, out)?;
        }
        out.push(command);
        return Ok(());
    };
    if inner == Inner::Package {
        out.push(Command { words: command.words.clone(), is_remote: command.is_remote, ..Command::default() });
    }
    let is_remote = command.is_remote || matches!(inner, Inner::RemoteCommand | Inner::RemoteScript);
    if !matches!(inner, Inner::Script | Inner::RemoteScript) {
        return add_command(Command { words, is_remote, ..command }, depth + 1, out);
    }

    let input = std::mem::take(&mut command.input);
    // In `ssh host <<END` and `ssh host bash -s <<END`, the script is the standard input.
    let runs_input = words.first().is_none_or(|program| words.len() <= 2 && is_listed(SHELLS, file_name(program)));
    let script = if runs_input && !input.is_empty() { input } else { words.join(" ") };
    let outer =
        Command { is_remote, operator: command.operator, is_substituted: command.is_substituted, ..Command::default() };
    // The wrapper's own redirections and variables still count.
    out.push(Command { words: Vec::new(), operator: Operator::Sequence, ..command });
    add_script(&script, &outer, depth + 1, out)
}

/// Makes the program the first word. `NAME=VALUE` words move to the command's assignments.
fn remove_keywords_and_assignments(command: &mut Command) {
    if command.runs("function") {
        // Remove the keyword and the function's name.
        command.words.drain(..command.words.len().min(2));
    }
    let count = command.words.iter().take_while(|word| is_listed(KEYWORDS, word) || is_assignment(word)).count();
    command.assignments.extend(command.words.drain(..count).filter(|word| is_assignment(word)));
}

/// Returns the words that a wrapper passes on, and what they are. Returns `None` if the command is not a wrapper.
fn wrapped_words(command: &Command) -> Option<(Vec<String>, Inner)> {
    // `command -v name` only looks the name up.
    if command.runs("command") && command.args().first().is_some_and(|arg| is_listed("-v -V", arg)) {
        return None;
    }
    for wrapper in WRAPPERS {
        if let Some(words) = wrapper.inner_words(command) {
            return Some((words, wrapper.inner));
        }
    }
    if command.runs("trap") {
        return Some((command.operands().take(1).map(str::to_owned).collect(), Inner::Script));
    }
    if command.runs(SHELLS) || command.runs("su") {
        let is_dash_c = |arg: &String| arg.starts_with('-') && !arg.starts_with("--") && arg.contains('c');
        if let Some(script) = command.args().iter().skip_while(|arg| !is_dash_c(arg)).find(|arg| !arg.starts_with('-'))
        {
            return Some((vec![script.clone()], Inner::Script));
        }
        if !command.input.is_empty() {
            return Some((Vec::new(), Inner::Script));
        }
    }
    None
}

/// Adds the commands that `find` runs through `-exec` and similar actions.
fn add_find_actions(find: &Command, depth: usize, out: &mut Vec<Command>) -> Result<(), TooDeep> {
    let finds_only_artifacts = finds_only_artifacts(find);
    let mut args = find.args().iter();
    while args.any(|arg| is_listed("-exec -execdir -ok -okdir", arg)) {
        let mut words: Vec<String> = args.by_ref().take_while(|arg| !is_listed("; +", arg)).cloned().collect();
        // `{}` stands for the found files. Dropping it keeps `rm -r {}` on artifacts from counting as destructive.
        if finds_only_artifacts {
            words.retain(|word| word != "{}");
        }
        let action = Command { words, is_remote: find.is_remote, is_substituted: true, ..Command::default() };
        add_command(action, depth + 1, out)?;
    }
    Ok(())
}
