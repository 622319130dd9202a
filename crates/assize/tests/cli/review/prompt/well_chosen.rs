//! What a model is shown is about the change, and whole enough to be understood.

use serde_json::json;

use crate::support::*;

#[test]
fn a_method_that_many_types_have_brings_only_its_own_callers() {
    let class = |parameters: &str| format!("export class Bookings {{\n  findMany({parameters}) {{ return 1 }}\n}}\n");
    let others = "db.user.findMany(1)\ndb.team.findMany(2)\ndb.post.findMany(3)\n";
    let base =
        [("data/store.ts", &*class("a")), ("web/others.ts", others), ("web/own.ts", "deps.bookings.findMany(4)\n")];
    let prompt = first_prompt(&base, &[("data/store.ts", &class("a, b"))]);
    assert_has(&prompt, "findMany(4)");
    assert_lacks(&prompt, "others.ts");
}

#[test]
fn a_test_is_not_matched_on_a_plain_word() {
    let view = |value: u32| format!("class Login:\n    def post(self):\n        return {value}\n");
    let test = "def test_a(client):\n    client.post('/other')\n\ndef test_b():\n    page = Login()\n    page.post()\n";
    let prompt = first_prompt(&[("views.py", &view(1)), ("tests/test_views.py", test)], &[("views.py", &view(2))]);
    assert_has(&prompt, "page.post()");
    assert_lacks(&prompt, "/other");
}

#[test]
fn a_body_is_shown_in_place_of_its_stubs() {
    let python = format!("{}def load(a):\n    return the_body\n", "@t.overload\ndef load(a: Stub): ...\n".repeat(4));
    let script = format!(
        "{}export function load(a) {{\n  return the_body\n}}\n",
        "export function load(a: Stub): void\n".repeat(4)
    );
    for (library, code, user, call) in [
        ("store.py", &python, "a.py", "from store import load\nload(1)\n"),
        ("store.ts", &script, "a.ts", "import { load } from './store'\nload(1)\n"),
    ] {
        let prompt = first_prompt(&[(library, code)], &[(user, call)]);
        assert_has(&prompt, "the_body");
        assert_lacks(&prompt, "Stub");
    }
}

#[test]
fn a_template_gets_more_than_three_lines_and_a_short_repeated_edit_is_spelt_out() {
    let page = |row: &str| format!("{{% if admin %}}\n{}{row}\n{{% endif %}}\n", "<br>\n".repeat(12));
    let (old, new) = (page("<hr>"), page(&"<p>{{ user.name }}</p>".repeat(8)));
    let prompt = first_prompt(&[("a.html", &old), ("b.html", &old)], &[("a.html", &new), ("b.html", &new)]);
    assert_eq!(prompt.matches("{% if admin %}").count(), 2, "{prompt}");
    assert_eq!(prompt.matches("+<p>").count(), 2, "{prompt}");
}

#[test]
fn a_long_commit_message_is_cut_after_a_sentence() {
    let (repo, model) = (Repo::with_change(""), Model::approving());
    let body: Vec<String> = (0..200).map(|number| format!("Reason {number} is a\nweighty one.")).collect();
    repo.git(&["commit", "-q", "--amend", "-m", "Skip the free item", "-m", &body.join(" ")]);
    repo.review().model(&model).run().passes();
    let prompt = model.requests()[0].body["messages"][1]["content"].as_str().unwrap().to_owned();
    assert_has(&prompt, "Reason 60 ");
    assert_has(&prompt, "weighty one.\n> …\n");
}

#[test]
fn an_answer_stays_in_the_cache_on_the_next_day() {
    let (repo, model) = (Repo::with_change(""), Model::approving());
    for date in ["2019-03-09T12:00:00Z", "2019-03-10T12:00:00Z"] {
        let amend = ["-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-q", "--amend", "--no-edit"];
        assert!(repo.command("git").env("GIT_COMMITTER_DATE", date).args(amend).status().unwrap().success());
        repo.review().model(&model).env("XDG_CACHE_HOME", repo.outside("kept")).run().passes();
    }
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn the_verifier_sees_imports_callers_removed_lines_versions_and_the_date() {
    let steps = "    step()\n".repeat(40);
    let pay = |guard: &str, last: &str| {
        format!("import yaml\nimport unused\n{}def charge_card(a):\n{guard}{steps}    return {last}\n", "\n".repeat(9))
    };
    let repo = Repo::with_base(&[
        ("pay.py", &pay("    old_guard(a)\n", "a")),
        ("shop.py", "from pay import charge_card\ndef buy(a):\n    if a > 0:\n        charge_card(a)\n"),
        ("uv.lock", "[[package]]\nname = \"pyyaml\"\nversion = \"6.0\"\n"),
    ]);
    repo.write("pay.py", pay("", "yaml.dump(a)")).commit();
    let issue =
        json!({"file": "pay.py", "line": 53, "severity": "error", "message": "Wrong.", "quote": "return yaml.dump(a)"});
    let model = Model::finding(&[issue], None);
    repo.review().model(&model).run().blocks();
    let question = model.requests().into_iter().find(Request::is_verification).unwrap().text();
    for part in ["import yaml", "-    old_guard(a)", "if a > 0:", "pyyaml 6.0", "The change is from 2"] {
        assert_has(&question, part);
    }
    assert_lacks(&question, "import unused");
}
