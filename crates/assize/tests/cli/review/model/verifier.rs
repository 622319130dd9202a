//! What the verifier is shown, and how its verdict is reported.

use serde_json::{Value, json};

use crate::support::*;

const GUARD: &str = "prices = [FREE_ITEM] + prices";

fn repo(config: &str) -> Repo {
    // The function is passed on and not called, so the verifier is not shown this file as a caller.
    let far = format!("def prepare(prices):\n    {GUARD}\n    return apply(cart_total, prices)\n");
    Repo::with_change_over(&[(".assize/config.yml", config), ("far/away.py", &far)])
}

fn verdict(verdict: &str, quote: &str) -> Reply {
    Reply::text(json!({"verdict": verdict, "reason": "It depends on the caller", "quote": quote}))
}

/// Finds `found`. As the verifier it makes `call`, if there is one, and then gives `answer`.
fn model(found: Value, call: Option<Reply>, answer: Reply) -> Model {
    Model::answering(move |request| match &call {
        _ if !request.is_verification() => Reply::issues(std::slice::from_ref(&found)),
        Some(call) if request.tool_results().is_empty() => call.clone(),
        _ => answer.clone(),
    })
}

fn dropped() -> Value {
    issue("error", "The first price is dropped")
}

fn with(mut issue: Value, key: &str, cited: Value) -> Value {
    issue[key] = cited;
    issue
}

fn verifies(repo: &Repo, run: &Run) {
    repo.assize(&["verify", &repo.write_outside("saved.json", run.audit().to_string())]).run().exits(0);
}

#[test]
fn code_that_its_tools_showed_can_refute_and_code_that_it_never_saw_cannot() {
    let repo = repo("");
    for (tool, arguments) in
        [("read_file", json!({"path": "far/away.py"})), ("search_text", json!({"query": "FREE_ITEM"}))]
    {
        let model = model(dropped(), Some(Reply::call(tool, arguments)), verdict("refuted", GUARD));
        let run = repo.review().model(&model).run().passes();
        assert_eq!(model.requests()[1].tools(), model.requests()[0].tools());
        assert_has(run.audit()["deliberation"]["calls"][0]["batch"].as_str().unwrap(), "verifier");
        verifies(&repo, &run);
    }
    repo.review().model(&model(dropped(), None, verdict("refuted", GUARD))).run().blocks();
}

#[test]
fn it_is_shown_the_cited_code_and_each_line_once() {
    let cited =
        json!([{"file": "far/away.py", "quote": "def prepare(prices):"}, {"file": "no.py", "quote": "no"}, "prose"]);
    let model = model(with(dropped(), "evidence", cited), None, verdict("confirmed", ""));
    let run = repo("").review().model(&model).run().blocks();
    let asked = model.requests()[1].text();
    assert_eq!([GUARD, "return subtotal"].map(|line| asked.matches(line).count()), [1, 1], "{asked}");
    let audit = run.audit();
    let detail = &audit["details"][audit["findings"][0]["fingerprint"].as_str().unwrap()];
    assert_eq!(detail["evidence"], json!([{"file": "far/away.py", "line": 1, "end_line": 1, "side": "new"}]));
}

#[test]
fn confirmed_uncertain_and_failed_are_told_apart() {
    let repo = repo("deliberation: {max_rounds: 2}\n");
    for (answer, outcome, words) in [
        (verdict("confirmed", ""), "confirmed", "confirmed by a verifier"),
        (verdict("uncertain", ""), "uncertain", "It depends on the caller"),
        (Reply::error(401, "no such key"), "failed", "no such key"),
        (Reply::text("Hm."), "failed", "the verifier failed"),
        (Reply::call("read_file", json!({"path": "far/away.py"})), "failed", "max_rounds"),
    ] {
        let run = repo.review().model(&model(dropped(), None, answer)).run().blocks();
        assert_has(&run.stdout, words);
        assert_eq!(run.sarif()["runs"][0]["results"][0]["properties"]["verifier"], outcome);
        assert_eq!(run.audit().to_string().contains("\"verifier_failed\":true"), outcome == "failed");
        verifies(&repo, &run);
    }
}

#[test]
fn another_model_can_verify() {
    let (repo, model) = (repo(""), model(dropped(), None, verdict("confirmed", "")));
    let run = repo.review().model(&model).env("ASSIZE_VERIFIER_MODEL", "second-opinion").run().blocks();
    let is_second = |request: &Request| request.body["model"] == "second-opinion";
    assert_eq!(model.requests().iter().map(is_second).collect::<Vec<_>>(), [false, true]);
    assert_has(&run.stdout, "second-opinion");
    verifies(&repo, &run);
}

#[test]
fn one_defect_has_several_places_and_none_of_them_refutes_it() {
    let found = with(dropped(), "places", json!([{"file": "far/away.py", "quote": GUARD}]));
    let repo = repo("");
    let run = repo.review().model(&model(found, None, verdict("refuted", GUARD))).run().blocks();
    assert_eq!(run.audit()["findings"].as_array().unwrap().len(), 1);
    assert_has(&run.stdout, "also at: far/away.py:2");
    let related = &run.sarif()["runs"][0]["results"][0]["relatedLocations"][0]["physicalLocation"];
    assert_eq!(related["artifactLocation"]["uri"], "far/away.py");
    verifies(&repo, &run);
}

#[test]
fn an_exception_for_one_place_does_not_cover_another() {
    let repo = repo("exceptions: [{rule: model, path: 'shop/**', reason: Old code}]\n");
    repo.review().model(&model(dropped(), None, verdict("confirmed", ""))).run().passes();
    let review = |repo: &Repo, places: Value| {
        repo.review().model(&model(with(dropped(), "places", places), None, verdict("confirmed", ""))).run()
    };
    let audit = review(&repo, json!([{"file": "far/away.py", "quote": GUARD}])).blocks().audit();
    assert_eq!(audit["findings"][0]["file"], "far/away.py");
    review(&repo, json!([{"file": "far/away.py", "quote": "misquoted()"}])).inconclusive("unanchored_finding");

    let by_fingerprint =
        format!("exceptions: [{{fingerprint: {}, reason: Known}}]\n", audit["findings"][1]["fingerprint"]);
    let repo = self::repo(&by_fingerprint);
    review(&repo, json!([])).passes();
    review(&repo, json!(["shop/cart.py:3"])).blocks();
}

#[test]
fn a_line_that_another_hunk_adds_is_shown_as_added() {
    let function =
        |first: &str, last: &str| format!("def f(x):\n    {first}\n{}    {last}\n", "    step()\n".repeat(12));
    let repo = Repo::with_base(&[("a.py", &function("check(x)", "return x"))]);
    repo.write("a.py", function("x = clean(x)", "return x / 0")).commit();
    let found = json!({"file": "a.py", "severity": "error", "message": "Zero", "quote": "return x / 0"});
    let model = model(found, None, verdict("confirmed", ""));
    repo.review().model(&model).run().blocks();
    assert_has(&model.requests()[1].text(), "\n2 +    x = clean(x)\n");
}

#[test]
fn a_record_verifies_when_the_server_refused_the_verifiers_tools() {
    let model = Model::answering(|request| match request.is_verification() {
        true if !request.tools().is_empty() => Reply::error(400, "this model does not support tools"),
        true => Reply::text(json!({"verdict": "confirmed", "reason": "So it is", "quote": ""})),
        false => Reply::issues(&[issue("error", "Drops an item")]),
    });
    let repo = Repo::with_change("");
    let audit = repo.review().model(&model).run().blocks().audit();
    repo.assize(&["verify", &repo.write_outside("audit.json", audit.to_string())]).run().exits(0);
}

#[test]
fn only_code_that_bears_on_the_finding_refutes_it() {
    let shop = "import os\nfrom limits import MAX_RATE, check_rate\n\nCOLOUR = 'red'\n\n\nclass Till:\n    \
        def __init__(self, rate):\n        self.rate = max(rate, 1)\n        log('opened')\n\n    \
        def share(self, total):\n        check_rate(self.rate, MAX_RATE)\n        return total / self.rate\n\n\n\
        def greet(name):\n    print(name)\n";
    let repo = Repo::with_base(&[]);
    repo.write("shop.py", shop)
        .write("limits.py", "MAX_RATE = 9\nOTHER = 3\n\n\ndef check_rate(rate, most):\n    assert 0 < rate <= most\n")
        .write(
            "main.py",
            "def pay(till):\n    require_rate(till)\n    return till.share(5)\n\n\ndef idle():\n    sleep(1)\n",
        )
        .write("tests/test_shop.py", "def test_share(till):\n    assert till.share(0) == 0\n")
        .commit();
    let found = json!({"file": "shop.py", "severity": "error", "message": "Zero", "quote": "return total / self.rate"});
    let related = [
        "check_rate(self.rate, MAX_RATE)",
        "require_rate(till)",
        "assert 0 < rate <= most",
        "MAX_RATE = 9",
        "self.rate = max(rate, 1)",
    ];
    let unrelated = [
        "import os",
        "COLOUR = 'red'",
        "print(name)",
        "log('opened')",
        "OTHER = 3",
        "sleep(1)",
        "assert till.share(0) == 0",
    ];
    for (quotes, code) in [(&related[..], 0), (&unrelated[..], 3)] {
        for quote in quotes {
            let run = repo.review().model(&model(found.clone(), None, verdict("refuted", quote))).run();
            assert_eq!(run.code, Some(code), "{quote}");
        }
    }
}

#[test]
fn its_answer_may_have_lists_and_other_names() {
    let read = Reply::call("read_file", json!({"path": "far/away.py"}));
    let answer = Reply::text(json!({"verdict": "Refuted", "explanation": ["It is guarded"], "code": [GUARD]}));
    let audit = repo("").review().model(&model(dropped(), Some(read), answer)).run().passes().audit();
    assert_eq!(audit["findings"][0]["verification"]["reason"], "It is guarded");
}
