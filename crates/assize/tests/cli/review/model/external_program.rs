//! An external program that stands in for the model.

use std::fs;

use serde_json::json;

use crate::support::*;

const APPROVAL: &str = r#"echo '{"verdict":"approve","issues":[]}'"#;

fn review(repo: &Repo, script: &str) -> Invocation {
    repo.program("agent", script);
    repo.review().env("ASSIZE_PROVIDER", "command").env("ASSIZE_COMMAND", "agent --quiet")
}

fn objection() -> String {
    format!("echo '{}'", json!({"verdict": "request_changes", "issues": [issue("error", "It skips the first price.")]}))
}

#[test]
fn it_runs_in_an_empty_folder_without_our_secrets_and_can_use_our_tools() {
    let repo = Repo::with_change_over(&[("notes.txt", &format!("FROM-THE-FILE {}\n", token()))]);
    let script = format!(
        r#"asked=$(cat); printf %s "$asked" > $SANDBOX/asked; echo * .?? $GITHUB_TOKEN $ASSIZE_API_KEY $OPENAI_API_KEY > $SANDBOX/saw
        case $asked in *FROM-THE-FILE*) {APPROVAL} ;;
        *) printf '```json\n{{"tool_calls":[{{"name":"read_file","arguments":{{"path":"notes.txt"}}}}]}}\n```' ;; esac"#
    );
    let keys = review(&repo, &script).env("GITHUB_TOKEN", "forge-secret").env("ASSIZE_API_KEY", "our-secret");
    let run = keys.env("OPENAI_API_KEY", "its-own-key").run().passes();
    assert_eq!(run.call_statuses(), ["executed"]);
    assert_eq!(fs::read_to_string(repo.outside("saw")).unwrap(), "* .?? its-own-key\n");
    let asked = fs::read_to_string(repo.outside("asked")).unwrap();
    assert!(asked.contains(ADDED_LINE) && !asked.contains(&token()));
    repo.assize(&["verify", "@last"]).run().exits(0);
}

#[test]
fn a_failure_a_limit_or_an_echo_is_no_pass() {
    let repo = Repo::with_change("");
    for (script, cause) in [
        (format!("{APPROVAL}; echo 'ERROR: NO-LOGIN' >&2; exit 1"), "NO-LOGIN"),
        (format!("{APPROVAL}; echo 'You’ve hit your usage limit.'"), "usage limit"),
        ("echo 'Claude AI usage limit reached|1767225600'".to_owned(), "usage limit"),
        ("cat".to_owned(), "printed its input back"),
        (format!(r"printf '\000'; {APPROVAL}"), "not text"),
        ("sleep 600".to_owned(), "ASSIZE_REQUEST_TIMEOUT"),
    ] {
        let timeout = if script.starts_with("sleep") { "0.05" } else { "600" };
        let run = review(&repo, &script).env("ASSIZE_REQUEST_TIMEOUT", timeout).run();
        assert_has(&run.inconclusive("provider_failure").audit()["problems"].to_string(), cause);
    }
    repo.review().env("ASSIZE_PROVIDER", "codex").run().inconclusive("provider_failure");
    repo.review().env("ASSIZE_PROVIDER", "command").run().refuses(&["ASSIZE_COMMAND"]);
    repo.review().env("ASSIZE_COMMAND", "agent").run().refuses(&["ASSIZE_PROVIDER=command"]);
}

#[test]
fn a_fallback_follows_a_limit_but_never_an_objection() {
    let repo = Repo::with_change("");
    repo.program("codex", APPROVAL);
    review(&repo, "echo Usage limit reached").env("ASSIZE_FALLBACK_MODELS", "codex").run().passes();
    let run = review(&repo, &format!("{}; exit 1", objection())).env("ASSIZE_FALLBACK_MODELS", "codex").run();
    assert!(matches!(run.code, Some(1 | 3)), "{}", run.stdout);
}

#[test]
fn endless_calls_meet_the_limit_of_rounds() {
    let calling = r#"echo '{"tool_calls":[{"name":"read_file","arguments":{"path":"shop/cart.py"}}]}'"#;
    review(&Repo::with_change(""), calling).run().inconclusive("deliberation_limit:max_rounds");
}

#[test]
fn three_subscriptions_make_a_mixed_board() {
    let repo = Repo::with_base(&[]);
    for name in ["claude", "codex", "gemini"] {
        let vote =
            json!({"rationale": "Sound.", "cites": ["S1"], "conditions": [format!("AS-LONG-AS-{name}")], "score": 0.9});
        repo.program(name, &format!("echo \"$*\" > $SANDBOX/{name}-flags; cat > $SANDBOX/{name}-asked; echo '{vote}'"));
    }
    let board = "members:\n- {name: optimist, provider: claude-code}\n- {name: pragmatist, provider: codex, model: big}\n\
        - {name: contrarian, provider: gemini-cli}\n";
    let pack = repo.write_outside("pack.yml", "question: Ship?\nsignals: ['See @notes and $skill.']\n");
    let council = repo.assize(&["council", &pack, "--board", &repo.write_outside("board.yml", board)]);
    let run = council.env("ASSIZE_PROVIDER", "openai").env("ASSIZE_MODEL", "not-theirs").run().exits(0);
    assert!(run.stdout.contains("big@codex") && run.stdout.contains("AS-LONG-AS-gemini"), "{}", run.stdout);
    assert_lacks(&run.stdout, "Every member is");
    let left = |name: &str| fs::read_to_string(repo.outside(name)).unwrap();
    assert!(!left("claude-flags").contains("not-theirs") && left("codex-flags").contains("--model=big"));
    assert!(!left("gemini-asked").contains("@notes") && !left("codex-asked").contains("$skill"));
}
