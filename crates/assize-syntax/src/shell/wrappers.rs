//! Looks through keywords and through programs that only run another command.

use super::command::{Command, Join, base_name, is_assignment, listed};
use super::lexer::{MAX_NESTING, TooDeep, split};

pub(super) const SHELLS: &str = "sh bash zsh dash ksh ash";
const KEYWORDS: &str = "then else elif do while until ! {";

#[derive(Clone, Copy, PartialEq)]
enum Runs {
    Words,
    /// The wrapper also matters by itself, as it fetches or supplies something.
    WordsAndItself,
    RemoteWords,
    Script,
    RemoteScript,
}

/// Programs, their subcommand, their options that take a value, operands before the command, and how it runs.
const WRAPPERS: &[(&str, &str, &str, usize, Runs)] = &[
    ("sudo doas", "", "-u -g -h -p -C -D --user --group", 0, Runs::Words),
    ("env", "", "-u -C --unset --chdir", 0, Runs::Words),
    ("time nohup exec command builtin setsid busybox stdbuf", "", "-f -o -a", 0, Runs::Words),
    ("nice ionice", "", "-n -c", 0, Runs::Words),
    ("timeout flock", "", "-s -k -w --signal --kill-after", 1, Runs::Words),
    ("xargs", "", "-I -n -P -L -d -a -s -E", 0, Runs::Words),
    ("npx bunx pnpx uvx", "", "-p --package --from --with", 0, Runs::WordsAndItself),
    ("npm pnpm yarn bundle", "exec dlx", "-p --package", 0, Runs::WordsAndItself),
    ("uv poetry pipenv pipx pdm hatch", "run", "--with --python --group --extra", 0, Runs::Words),
    ("python python3", "-m", "", 0, Runs::Words),
    ("docker podman", "exec", "-e -u -w --env --user --workdir", 1, Runs::RemoteWords),
    ("docker-compose", "exec", "-e -u -w", 1, Runs::RemoteWords),
    ("kubectl oc", "exec", "-n -c --namespace --container", 1, Runs::RemoteWords),
    ("eval", "", "", 0, Runs::Script),
    ("ssh", "", "-i -p -o -l -F -J -L -R -D -b -c -E -S", 1, Runs::RemoteScript),
];

/// The commands that a script runs, in order and without their wrappers.
pub(super) fn commands(script: &str) -> Result<Vec<Command>, TooDeep> {
    let mut out = Vec::new();
    let script = script.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    add_script(&script, &Command::default(), 0, &mut out)?;
    Ok(out)
}

fn add_script(script: &str, outer: &Command, depth: usize, out: &mut Vec<Command>) -> Result<(), TooDeep> {
    let (start, mut piped) = (out.len(), None);
    for mut command in split(script, depth)? {
        if let Some(text) = piped.take().filter(|_| command.input.is_empty()) {
            command.input = text;
        }
        if command.join == Join::Pipe && command.is("echo printf cat") {
            piped = Some(format!("{}\n{}", command.operands().collect::<Vec<_>>().join(" "), command.input));
        }
        command.remote = outer.remote;
        command.substituted |= outer.substituted;
        add(command, depth, out)?;
    }
    if let Some(last) = out.get_mut(start..).and_then(<[Command]>::last_mut) {
        last.join = outer.join;
    }
    Ok(())
}

pub(super) fn skip_options<'a>(mut words: &'a [String], valued: &str) -> &'a [String] {
    while let Some(option) = words.first().filter(|word| word.starts_with('-')) {
        words = words.get(1 + usize::from(listed(valued, option))..).unwrap_or_default();
    }
    words
}

fn wrapped(command: &Command) -> Option<(Vec<String>, Runs)> {
    if command.is("command") && command.args().first().is_some_and(|arg| listed("-v -V", arg)) {
        return None;
    }
    WRAPPERS.iter().filter(|row| command.is(row.0)).find_map(|&(_, subcommand, valued, operands, runs)| {
        let mut rest = command.args();
        if command.is("docker podman") && rest.first()? == "compose" {
            rest = skip_options(rest.get(1..)?, "-f -p");
        }
        if !subcommand.is_empty() {
            rest = rest.split_first().filter(|(first, _)| listed(subcommand, first))?.1;
        }
        let mut words = skip_options(skip_options(rest, valued).get(operands..)?, valued).to_vec();
        if let Some(package) = words.first_mut().filter(|_| runs == Runs::WordsAndItself) {
            package.truncate(package.rfind('@').filter(|&at| at > 0).unwrap_or(package.len()));
        }
        if command.is("xargs") && !words.is_empty() {
            words.push("$@".into());
        }
        Some((words, runs))
    })
}

fn add(mut command: Command, depth: usize, out: &mut Vec<Command>) -> Result<(), TooDeep> {
    if depth > MAX_NESTING {
        return Err(TooDeep);
    }
    if command.is("function") {
        command.words.drain(..command.words.len().min(2));
    }
    let prefix = command.words.iter().take_while(|w| *w == "if" || listed(KEYWORDS, w) || is_assignment(w)).count();
    command.assignments.extend(command.words.drain(..prefix).filter(|word| is_assignment(word)));

    let (words, runs) = if let Some(found) = wrapped(&command) {
        found
    } else if command.is("trap") {
        (command.operands().take(1).map(str::to_owned).collect(), Runs::Script)
    } else if command.is(SHELLS) || command.is("su") {
        let is_c = |arg: &String| arg.starts_with('-') && !arg.starts_with("--") && arg.contains('c');
        match command.args().iter().skip_while(|arg| !is_c(arg)).find(|arg| !arg.starts_with('-')) {
            Some(script) => (vec![script.clone()], Runs::Script),
            None if !command.input.is_empty() => (Vec::new(), Runs::Script),
            None => {
                out.push(command);
                return Ok(());
            }
        }
    } else {
        if command.is("find") {
            add_find_actions(&command, depth, out)?;
        }
        out.push(command);
        return Ok(());
    };
    if runs == Runs::WordsAndItself {
        out.push(Command { words: command.words.clone(), remote: command.remote, ..Command::default() });
    }
    if matches!(runs, Runs::Script | Runs::RemoteScript) {
        let input = std::mem::take(&mut command.input);
        let reads_script = words.first().is_none_or(|word| words.len() <= 2 && listed(SHELLS, base_name(word)));
        let script = if reads_script && !input.is_empty() { input } else { words.join(" ") };
        let remote = command.remote || runs == Runs::RemoteScript;
        let outer = Command { remote, join: command.join, substituted: command.substituted, ..Command::default() };
        // The wrapper's own redirections and variables still count.
        out.push(Command { words: Vec::new(), join: Join::Then, ..command });
        return add_script(&script, &outer, depth + 1, out);
    }
    add(Command { words, remote: command.remote || runs == Runs::RemoteWords, ..command }, depth + 1, out)
}

fn add_find_actions(find: &Command, depth: usize, out: &mut Vec<Command>) -> Result<(), TooDeep> {
    let (mut args, finds_litter) = (find.args().iter(), super::irreversible::finds_only_litter(find));
    while args.any(|arg| listed("-exec -execdir -ok -okdir", arg)) {
        let words = args.by_ref().take_while(|arg| !listed("; +", arg));
        let words = words.filter(|word| !(finds_litter && *word == "{}")).cloned().collect();
        add(Command { words, remote: find.remote, substituted: true, ..Command::default() }, depth + 1, out)?;
    }
    Ok(())
}
