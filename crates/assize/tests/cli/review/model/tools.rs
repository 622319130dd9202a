//! What each tool returns, and what it refuses.

use serde_json::{Value, json};

use crate::support::*;

/// Makes `calls` in one round and approves. Gives the run and what the model was told.
fn ask(repo: &Repo, calls: &[(&str, Value)]) -> (Run, Vec<String>) {
    let model = Model::replying([Reply::calls(calls), Reply::approve()]);
    let run = repo.review().model(&model).run();
    let results: Vec<String> = model.requests()[1].tool_results().into_iter().map(str::to_owned).collect();
    assert_eq!(results.len(), calls.len());
    (run, results)
}

#[test]
fn tools_are_offered_in_order_and_none_is_forced() {
    let model = Model::approving();
    let audit = Repo::with_semgrep(false, "").review().model(&model).run().passes().audit();
    let tools = ["scanner_semgrep", "codebase_context", "read_file", "search_text", "find_symbol", "changed_file_diff"];
    let request = &model.requests()[0];
    assert_eq!(request.tools(), tools);
    assert_eq!(strings(&audit["deliberation"]["not_requested"]), tools);
    assert!(request.body.get("temperature").is_none() && request.body["tool_choice"] != "required");
}

#[test]
fn each_tool_answers_from_the_reviewed_tree() {
    let repo = Repo::with_change("");
    repo.write("shop/checkout.py", "cart_total = 'only on disk'\n");
    let (run, results) = ask(
        &repo,
        &[
            ("read_file", json!({"path": "shop/checkout.py", "start_line": 3, "end_line": 3})),
            ("search_text", json!({"query": "cart_total(", "path": "tests"})),
            ("find_symbol", json!({"name": "cart_total"})),
            ("codebase_context", json!({"path": CHANGED_FILE})),
            ("changed_file_diff", json!({"path": CHANGED_FILE})),
        ],
    );
    assert_eq!(results[0].lines().skip(1).collect::<Vec<_>>(), ["3 def pay(order):"]);
    assert_has(&results[1], "tests/test_cart.py:2");
    assert_lacks(&results[1], "shop/");
    assert!(results[2].find("shop/cart.py:1").unwrap() < results[2].find("shop/checkout.py:4").unwrap());
    for part in ["def cart_total(prices)", "shop/checkout.py:4", "tests/test_cart.py:2"] {
        assert_has(&results[3], part);
    }
    assert_has(&results[4], "subtotal = sum(prices)");
    assert_has(&results[4], ADDED_LINE);
    assert_lacks(&results.concat(), "only on disk");
    assert_has(&run.stderr, "find_symbol(");
    assert_eq!(run.passes().call_statuses(), ["executed"; 5]);
}

#[test]
fn a_malformed_call_is_refused_and_the_review_goes_on() {
    let calls = [
        ("write_file", json!({"path": CHANGED_FILE})),
        ("read_file", json!({})),
        ("read_file", json!({"path": 7})),
        ("read_file", json!({"path": CHANGED_FILE, "encoding": "hex"})),
        ("read_file", json!({"path": CHANGED_FILE, "start_line": 40})),
        ("read_file", json!("{\"path\": ")),
        ("search_text", json!({"query": " "})),
        ("changed_file_diff", json!({"path": "shop/checkout.py"})),
    ];
    let (run, results) = ask(&Repo::with_change(""), &calls);
    assert!(results.iter().all(|result| result.starts_with("refused: ")), "{results:?}");
    assert_eq!(run.passes().call_statuses(), ["refused"; 8]);
}

#[test]
fn no_tool_shows_a_forbidden_file() {
    let config = "ignore: [vendor/]\ndeliberation: {secret_paths: [vault/]}\n";
    let hidden = "marker = 'WITHHELD'\n";
    let files = [(".assize/config.yml", config), (".env", hidden), ("vendor/a.py", hidden), ("vault/b.py", hidden)];
    let repo = Repo::with_change_over(&files);
    let outside = repo.write_outside("notes.txt", hidden);
    std::os::unix::fs::symlink(&outside, repo.path("link.txt")).unwrap();
    repo.commit().write("untracked.py", hidden);

    let paths = [".env", "vendor/a.py", "vault/b.py", "link.txt", "../notes.txt", &outside, "untracked.py"];
    for tool in ["read_file", "changed_file_diff", "codebase_context"] {
        let (run, results) = ask(&repo, &paths.map(|path| (tool, json!({"path": path}))));
        assert_lacks(&results.concat(), "WITHHELD");
        assert_has(&results[3], "symbolic link");
        assert_eq!(run.passes().call_statuses(), ["refused"; 7], "{tool}");
    }

    let searches = [("search_text", json!({"query": "marker"})), ("find_symbol", json!({"name": "marker"}))];
    let (run, results) = ask(&repo, &searches);
    assert_lacks(&results.concat(), "WITHHELD");
    assert_eq!(run.passes().call_statuses(), ["executed"; 2]);
}

#[test]
fn following_the_pages_gives_each_line_once() {
    let rows: Vec<String> = (1..=1500).map(|row| format!("row number {row} of the table")).collect();
    let repo = Repo::with_change_over(&[("table.txt", &rows.join("\n"))]);
    let model = Model::answering(|request| {
        let next = match request.tool_results().last().map(|page| page.split_once("continue with start_line ")) {
            None => 1,
            Some(Some((_, rest))) => rest.trim_end_matches(')').parse().unwrap(),
            Some(None) => return Reply::approve(),
        };
        Reply::call("read_file", json!({"path": "table.txt", "start_line": next}))
    });
    assert!(repo.review().model(&model).run().passes().call_statuses().len() > 1);
    let pages = model.requests().last().unwrap().tool_results().join("\n");
    assert_eq!(
        pages.lines().filter_map(|line| line.find("row number").map(|at| &line[at..])).collect::<Vec<_>>(),
        rows
    );
}

#[test]
fn a_scanners_result_is_in_the_configured_language_and_outlasts_an_approval() {
    for (language, failed, found) in [
        ("en", "tool failure: inconclusive scan (sast_unavailable)", "semgrep: 1 finding(s)"),
        ("pt-BR", "falha da ferramenta: varredura inconclusiva (sast_unavailable)", "semgrep: 1 achado(s)"),
    ] {
        let repo = Repo::with_semgrep(false, &format!("review: {{language: {language}}}"));
        let (run, results) = ask(&repo, &[("scanner_semgrep", json!({}))]);
        assert!(results[0].starts_with(failed), "{results:?}");
        assert_eq!(run.inconclusive("sast_unavailable").call_statuses(), ["failed"]);

        let (run, results) = ask(repo.fake_semgrep(&[2]), &[("scanner_semgrep", json!({}))]);
        assert!(results[0].starts_with(found), "{results:?}");
        run.blocks();
    }
}

#[test]
fn a_search_takes_a_pattern_and_a_glob() {
    let searches = [
        json!({"pattern": r"^def \w+\(order\):$"}),
        json!({"pattern": "cart_total|subtotal", "query": "return", "path": "*/c*t.py"}),
        json!({"pattern": "("}),
        json!({"path": "shop"}),
    ];
    let (run, results) = ask(&Repo::with_change(""), &searches.map(|arguments| ("search_text", arguments)));
    assert_eq!(results[0], "1 match(es)\nshop/checkout.py:3: def pay(order):\n");
    assert_has(&results[1], "2 match(es)\nshop/cart.py:3: return subtotal\nshop/checkout.py:4");
    assert_has(&results[2], "unclosed group");
    assert_eq!(run.passes().call_statuses(), ["executed", "executed", "refused", "refused"]);
}

#[test]
fn a_path_that_matches_no_file_is_not_a_search_that_found_nothing() {
    let repo = Repo::with_change_over(&[("app/[id]/page.py", "cart_total()\n")]);
    let paths = ["{shop,lib}/cart.py", "{shop,lib}", "sh?p/[a-d]art.py", "app/[id]", "cart.py", "shop/{a", "*.rs"];
    let (run, results) = ask(&repo, &paths.map(|path| ("search_text", json!({"query": "cart_total", "path": path}))));
    results[..3].iter().for_each(|result| assert_has(result, "shop/cart.py:1"));
    assert_has(&results[3], "page.py:1");
    results[4..].iter().for_each(|result| assert_has(result, "no file matches"));
    run.passes();
}

#[test]
fn a_search_says_what_it_left_out() {
    let repo = Repo::with_submodule("ignore: [vendor/]\n");
    for number in 0..9 {
        repo.write(&format!("vendor/money/m{number}.py"), "RATE = 1\n");
    }
    repo.write(".env", "RATE=1\n").write("app.py", "print(RATE)\n").commit();
    let calls = [
        ("find_symbol", json!({"name": "RATE"})),
        ("search_text", json!({"query": "RATE", "path": "**/*.py"})),
        ("search_text", json!({"query": "RATE", "path": "libs/core/rates.py"})),
        ("search_text", json!({"query": "RATE", "path": "app.py"})),
        ("read_file", json!({"path": "libs/core/rates.py"})),
    ];
    let (_, results) = ask(&repo, &calls);
    assert_has(&results[0], "(not searched: 1 submodule(s): libs/core; 9 ignored: vendor/money/; 1 secret file(s))");
    assert_has(&results[1], "libs/core; 9 ignored: vendor/money/)");
    assert_has(&results[2], "libs/core)");
    assert_lacks(&results[3], "not searched");
    assert_has(&results[4], "inside a submodule");
}

#[test]
fn the_old_version_can_be_read_unless_it_is_secret() {
    let repo = Repo::with_change_over(&[("gone.py", "was_here()\n"), (".env", "MODE=private\n")]);
    repo.git(&["rm", "-q", "gone.py"]);
    repo.git(&["mv", ".env", "settings.py"]);
    repo.write("new.py", "fresh()\n").commit();
    let paths = [CHANGED_FILE, "gone.py", "shop/checkout.py", "new.py", ".env", "settings.py"];
    let (run, results) = ask(&repo, &paths.map(|path| ("read_file", json!({"path": path, "old": true}))));
    for (result, part) in
        results.iter().zip(["2     subtotal = sum(prices)\n", "was_here()", "def pay", "no old version"])
    {
        assert_has(result, part);
    }
    assert_eq!(run.call_statuses()[3..], ["refused"; 3]);
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_review_goes_on() {
    let huge = "cart_total\n".repeat(400_000);
    let repo = Repo::with_change_over(&[("lost.py", "cart_total()\n"), ("huge.txt", &huge)]);
    let blob = repo.git(&["rev-parse", "HEAD:lost.py"]);
    std::fs::remove_file(repo.path(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
    let calls = [
        ("search_text", json!({"query": "cart_total"})),
        ("find_symbol", json!({"name": "cart_total"})),
        ("read_file", json!({"path": "lost.py"})),
    ];
    let (run, results) = ask(&repo, &calls);
    run.passes();
    for part in ["shop/checkout.py:4", "huge.txt, lost.py"] {
        results[..2].iter().for_each(|result| assert_has(result, part));
    }
    assert_has(&results[2], "lost.py cannot be read");
}

#[test]
fn a_symbol_is_shown_to_its_end() {
    let function = format!("def long_one():\n{}    return 'the end'\n", "    step()\n".repeat(80));
    let (_, results) =
        ask(&Repo::with_change_over(&[("a.py", &function)]), &[("find_symbol", json!({"name": "long_one"}))]);
    assert_has(&results[0], "82     return 'the end'");
}

#[test]
fn a_pattern_tells_nothing_of_a_secret() {
    let repo = Repo::with_change_over(&[("keys.py", &format!("KEY = '{}'\n", token()))]);
    let guess = |start: &str| ("search_text", json!({"pattern": format!("REDACTED|{start}")}));
    let (_, results) = ask(&repo, &[guess(&token()[..6]), guess("ghp_zz")]);
    assert_eq!(results[0], results[1]);
}

#[test]
fn a_search_can_skip_tests_and_show_the_lines_around_and_a_table_is_cut_short() {
    let table = format!("pub const CODES: &[u32] = &[\n{}    777,\n];\n", "    1,\n".repeat(100));
    let notes = "far\nabove\nneedle\nbetween\nneedle\nbelow\nfar\n";
    let repo = Repo::with_change_over(&[("codes.rs", &table), ("a.txt", notes), ("tests/b.py", "needle\n")]);
    let search = json!({"query": "needle", "context": 1, "skip_tests": true});
    let (_, results) = ask(&repo, &[("search_text", search), ("find_symbol", json!({"name": "CODES"}))]);
    let expected = ["2 above", "a.txt:3: needle", "4 between", "a.txt:5: needle", "6 below"];
    assert_eq!(results[0].lines().skip(1).collect::<Vec<_>>(), expected);
    assert_has(&results[1], "use read_file");
    assert_lacks(&results[1], "777");
}
