//! Reads a goal for its acceptance commands, the files that it requires, and whether it asks for a change.

use std::collections::BTreeSet;

use assize_syntax::shell;

use super::prose::{Block, Mention, blocks, is_one_of, words};

/// Prefixes of the words, in English and Portuguese, with which people say how success is checked.
const CHECK_WORDS: &str =
    "acceptance aceit assert check confer criteri critéri expect pass succe sucesso test valid verif";
/// Titles under which a goal lists its criteria.
const ACCEPTANCE_TITLES: [&str; 10] = [
    "acceptance",
    "criteri",
    "done when",
    "of done",
    "success",
    "verif",
    "checks",
    "aceit",
    "critéri",
    "pronto quando",
];
/// A goal that starts with one of these verbs can be met without changing a file.
const LEAVES_FILES: &str = "check verify confirm ensure validate audit review inspect investigate find list count \
    measure report tell show explain print run test deploy publish release push tag commit send restart verifique \
    confira investigue liste rode publique";
const CHANGES_FILES: &str = "add change convert correct create delete edit fix generate implement mend migrate move \
    port refactor remove rename repair replace rewrite save update upgrade write adicione corrija crie escreva";
const WANTS_NO_CHANGE: [&str; 6] = [
    "change nothing",
    "read-only task",
    "without changing any file",
    "do not change any file",
    "no files change",
    "não altere nada",
];
const WRITING: [&str; 5] = ["exist", "creat", "write", "cria", "escrev"];
/// A script line with one of these words may depend on the lines around it, or affect them.
const SHARES_STATE: &str = "cd pushd export source if then while until do for set";
const MIN_WORDS: usize = 6;

pub(super) fn mentions_checking(text: &str) -> bool {
    let is_check_word = |word: &String| {
        word.split('-')
            .any(|word| CHECK_WORDS.split(' ').any(|start| word.starts_with(start)) && !word.starts_with("passw"))
    };
    let text = text.to_lowercase();
    text.contains("done when") || text.contains("definition of done") || words(&text).iter().any(is_check_word)
}

pub(super) fn is_checkable(goal: &str) -> bool {
    words(goal).len() >= MIN_WORDS && (mentions_checking(goal) || !acceptance_commands(goal).is_empty())
}

/// Returns the commands that have to succeed for the goal to be met.
pub(super) fn acceptance_commands(goal: &str) -> Vec<String> {
    criteria(goal).into_iter().filter(|(_, should_succeed)| *should_succeed).map(|(command, _)| command).collect()
}

/// Returns the commands that should fail or find nothing. A check has to exit with 0, so these are left to the board.
pub(super) fn commands_expected_to_fail(goal: &str) -> Vec<String> {
    criteria(goal).into_iter().filter(|(_, should_succeed)| !should_succeed).map(|(command, _)| command).collect()
}

/// Returns each command among the goal's criteria, and whether it should succeed.
fn criteria(goal: &str) -> Vec<(String, bool)> {
    let is_acceptance = |title: &str| ACCEPTANCE_TITLES.iter().any(|known| title.contains(known));
    let mut commands = Vec::new();
    for (titles, block) in blocks(goal) {
        match block {
            Block::Script(script) if is_acceptance(&titles) => {
                commands.extend(checks_in(script).into_iter().map(|check| (check, true)))
            }
            Block::Script(_) => {}
            Block::Sentence(sentence) => {
                let text = sentence.text.to_lowercase();
                let is_criterion = is_acceptance(&titles) || is_acceptance(&text);
                for ((code, mention), outcome) in sentence.spans.iter().zip(sentence.text_after_spans().map(words)) {
                    let is_criterion_command = match mention {
                        Mention::Discussed => is_criterion && expects_success(&outcome) && shell::verifies(code),
                        Mention::Command => is_criterion && (shell::verifies(code) || sentence.is_only_code()),
                        Mention::Run => is_criterion || (shell::verifies(code) && text.contains("pass")),
                    };
                    if is_criterion_command {
                        let should_succeed = expects_success(&outcome) || !expects_failure(&outcome);
                        commands.push((code.clone(), should_succeed));
                    }
                }
            }
        }
    }
    commands
}

/// Splits a script of independent checks into its lines, because `sh -e` goes on after a failed `a && b` or `! a`.
fn checks_in(script: String) -> Vec<String> {
    let lines = || script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let stands_alone = |line: &str| {
        shell::verifies(line)
            && !line.ends_with(['\\', '|', '&'])
            && !words(line).iter().any(|word| is_one_of(word, SHARES_STATE))
    };
    if lines().all(stands_alone) { lines().map(str::to_owned).collect() } else { vec![script] }
}

fn expects_success(outcome: &[String]) -> bool {
    let is_success = |word: &String| is_one_of(word, "passes pass succeeds passa");
    let failure = outcome.iter().take(4).position(|word| is_one_of(word, "fail fails falha"));
    let is_negated = |at: usize| {
        outcome[..at].iter().any(|word| is_one_of(word, "no not never doesn't mustn't shouldn't não"))
            || outcome[at..].iter().any(is_success)
                && outcome.iter().any(|word| is_one_of(word, "before after now today"))
    };
    let exit_code =
        outcome.iter().skip_while(|word| !word.starts_with("exit")).find_map(|word| word.parse::<u8>().ok());
    let exits_with_zero = exit_code == Some(0) && outcome.first().is_some_and(|first| first.starts_with("exit"));
    outcome.first().is_some_and(is_success) || failure.is_some_and(is_negated) || exits_with_zero
}

fn expects_failure(words: &[String]) -> bool {
    let is_bad_exit = words.iter().any(|word| word.starts_with("exit"))
        && words.iter().any(|word| word.parse::<u8>().is_ok_and(|code| code > 0));
    let finds_none =
        words.windows(2).any(|pair| pair[0] == "no" && is_one_of(&pair[1], "match matches hits results output lines"));
    let fails = words.iter().take(3).any(|word| is_one_of(word, "fail fails falha"))
        && !words.iter().any(|word| is_one_of(word, "no not never"));
    let is_empty = words.iter().any(|word| is_one_of(word, "nothing empty non-zero nonzero"));
    is_bad_exit || finds_none || fails || is_empty
}

/// Whether meeting the goal requires a change to some file. When in doubt, the answer is yes.
pub(super) fn asks_for_change(goal: &str) -> bool {
    let sentences = blocks(goal).into_iter().filter_map(|(_, block)| match block {
        Block::Sentence(sentence) => Some(sentence),
        Block::Script(_) => None,
    });
    let clauses: Vec<Vec<String>> =
        sentences.flat_map(|sentence| sentence.affirmed_clauses().collect::<Vec<_>>()).collect();
    let verbs = || {
        clauses
            .iter()
            .filter(|clause| clause.len() > 1)
            .filter_map(|clause| clause.iter().find(|word| !is_one_of(word, "then please")))
    };
    let is_read_only = verbs().next().is_some_and(|verb| is_one_of(verb, LEAVES_FILES))
        || WANTS_NO_CHANGE.iter().any(|phrase| goal.to_lowercase().contains(phrase));
    let changes = |verb: &String| is_one_of(verb, CHANGES_FILES);
    !is_read_only
        || clauses.iter().any(|clause| changes(&clause[0]) && clause.get(1).is_some_and(|next| next != "nothing"))
}

/// Returns the files that a goal says must exist: the paths on lines with a word such as "create" or "exists".
pub(super) fn named_files(goal: &str) -> BTreeSet<&str> {
    let demands = |line: &&str| {
        let line = line.to_lowercase();
        WRITING.iter().any(|verb| line.contains(verb))
            && !["not ", "no ", "não ", "never", "nunca"].iter().any(|negation| line.contains(negation))
    };
    let is_path = |word: &&str| {
        let is_plain = word.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
        let has_extension = word.rsplit_once('.').is_some_and(|(stem, ending)| {
            stem.len() > 1 && (1..=4).contains(&ending.len()) && ending.chars().all(|c| c.is_ascii_lowercase())
        });
        is_plain && has_extension
    };
    let words = goal.lines().filter(demands).flat_map(str::split_whitespace);
    let bare = words.map(|word| word.trim_matches(|c| "`'\"(),;:".contains(c)).trim_end_matches(['.', '`']));
    bare.filter(is_path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_criteria_that_should_succeed_are_commands() {
        let goal = "# Goal\nMake `npm run build` faster; `half` is slow.\n\n## Acceptance criteria\n\
            - `grep -q Fraction app.py` passes.\n- done.txt exists, as `test -f done.txt` shows.\n- `pytest` passes.\n\
            - `half(1)` returns `1/2`, and `app.py` has no `import os`.\n- `grep -r TODO src` finds nothing.\n\
            - `my-tool --all`\n\n```sh\nmake lint\n```\n\n## Notes\n```sh\nmake clean\n```\nDone when `cargo test` is green.";
        let expected =
            ["grep -q Fraction app.py", "test -f done.txt", "pytest", "my-tool --all", "make lint", "cargo test"];
        assert_eq!(acceptance_commands(goal), expected);
        assert_eq!(commands_expected_to_fail(goal), ["grep -r TODO src"]);
    }

    #[test]
    fn every_way_to_say_that_a_command_succeeds_makes_a_check() {
        for outcome in
            ["must not fail", "does not fail", "exits 0 and prints nothing", "fails before the change and passes after"]
        {
            assert_eq!(
                acceptance_commands(&format!("# Acceptance\n- `sh test.sh` {outcome}")),
                ["sh test.sh"],
                "{outcome}"
            );
        }
        assert_eq!(acceptance_commands("# Acceptance\n- `! grep -q no a` succeeds"), ["! grep -q no a"]);
        let block = |script: &str| acceptance_commands(&format!("# Acceptance\n```sh\n{script}\n```"));
        assert_eq!(block("grep -q a b && echo ok\n\ntest -f b"), ["grep -q a b && echo ok", "test -f b"]);
        assert_eq!(block("cd app && pytest\ntest -f b").len(), 1);
    }

    #[test]
    fn a_goal_asks_for_a_change_unless_it_plainly_does_not() {
        for goal in ["# Goal\nMake half exact.", "Find the leak and fix it.", "The page loads twice as fast."] {
            assert!(asks_for_change(goal), "{goal}");
        }
        for goal in ["# Goal\nCheck that the tests pass.", "Summarise the logs. Change nothing."] {
            assert!(!asks_for_change(goal), "{goal}");
        }
    }
}
