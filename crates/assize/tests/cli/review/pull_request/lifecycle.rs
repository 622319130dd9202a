//! The whole life of a pull request on a real Gitea.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use serde_json::{Value, json};

use crate::real_gitea::Gitea;
use crate::support::*;

const SHOP: &str = "repos/dev/shop";

struct Pull {
    gitea: Gitea,
    repo: Repo,
}

impl Pull {
    fn push(&self) {
        self.push_as("dev");
    }

    fn push_as(&self, user: &str) {
        let remote = self.gitea.url.replace("//", &format!("//{user}:{}@", self.gitea.token(user))) + "/dev/shop.git";
        self.repo.git(&["push", "-qf", &remote, "main", "topic"]);
    }

    fn get(&self, path: &str) -> Value {
        self.gitea.call("dev", "GET", &format!("{SHOP}/{path}"), Value::Null)
    }

    fn post(&self, user: &str, path: &str, body: Value) {
        self.gitea.call(user, "POST", &format!("{SHOP}/{path}"), body);
    }

    fn review(&self, model: &Model) -> Run {
        self.review_as("bot", "1", model)
    }

    fn review_as(&self, user: &str, number: &str, model: &Model) -> Run {
        self.push();
        let head = self.repo.git(&["rev-parse", "topic"]);
        wait_for("the push", || (self.get(&format!("pulls/{number}"))["head"]["sha"] == head).then_some(()));
        let flags = ["review", "--pr", number, "--publish", "--no-cache", "--forge", "gitea", "--repo", "dev/shop"];
        let review = self.repo.assize(&flags).recorded().model(model);
        review.env("ASSIZE_FORGE_URL", &self.gitea.url).env("ASSIZE_FORGE_TOKEN", self.gitea.token(user)).run()
    }

    fn reply(&self, path: &str, line: u32, text: &str) {
        let comment = json!({"path": path, "new_position": line, "body": text});
        self.post("dev", "pulls/1/reviews", json!({"event": "COMMENT", "comments": [comment]}));
    }

    /// Each as `path:line: text`.
    fn answers(&self) -> Vec<String> {
        let comments_of = |review: &Value| self.get(&format!("pulls/1/reviews/{}/comments", review["id"]));
        let reviews: Vec<Value> = self.get("pulls/1/reviews").as_array().unwrap().iter().map(comments_of).collect();
        let line = |comment: &Value| format!("{}:{}: {}", comment["path"], comment["position"], comment["body"]);
        reviews
            .iter()
            .flat_map(|review| review.as_array().unwrap())
            .map(line)
            .filter(|text| text.contains("assize:answer"))
            .collect()
    }

    fn summary(&self) -> String {
        self.get("issues/1/comments")[0]["body"].as_str().unwrap().to_owned()
    }
}

#[test]
#[ignore = "needs gitea"]
fn block_retry_reply_fix_rebase_and_waive() {
    let pull = Pull { gitea: Gitea::start(), repo: Repo::with_change("") };
    let (repo, missing) = (&pull.repo, || Model::finding(&[], None));
    repo.write("half.py", "def half(x):\n    assert x\n    return 1 / x\n")
        .write("run.py", "def run(job):\n    job.wipe()\n");
    repo.commit();
    pull.push();
    pull.post("dev", "pulls", json!({"title": "Work", "head": "topic", "base": "main"}));
    let at = |file, line, quote| json!({"file": file, "line": line, "severity": "error", "message": format!("Breaks {file}"), "quote": quote});
    let found = [issue("error", "Drops a price"), at("half.py", 3, "return 1 / x"), at("run.py", 2, "job.wipe()")];
    pull.review(&Model::finding(&found, None)).blocks();

    let retried = missing();
    repo.commit();
    pull.review(&retried).blocks();
    assert!(retried.requests().is_empty());
    assert_has(&pull.summary(), "0 new, 3 standing, 0 fixed");

    pull.reply("half.py", 3, "The assertion above rules zero out.");
    let convinced = Model::finding(&[], Some("assert x"));
    pull.review(&convinced).blocks();
    assert_has(&convinced.received_text(), "> The assertion above rules zero out.");
    pull.reply("run.py", 2, "Trust me.");
    pull.review(&missing()).blocks();
    pull.reply("run.py", 2, "trust me!");
    let pestered = Model::finding(&[], Some("def run(job):"));
    pull.review(&pestered).blocks();
    assert!(pestered.requests().is_empty());
    let [withdrawn, stands] = &pull.answers()[..] else { panic!("{:?}", pull.answers()) };
    ["\"half.py\":3", "Withdrawn", "assert x"].iter().for_each(|part| assert_has(withdrawn, part));
    ["\"run.py\":2", "The finding stands"].iter().for_each(|part| assert_has(stands, part));

    repo.write(CHANGED_FILE, "def cart_total(prices):\n    return sum(prices)\n").commit();
    pull.review(&Model::finding(&[], Some("return sum(prices)"))).blocks();
    ["0 new, 1 standing, 1 fixed", "### Fixed", "6 reviews"].iter().for_each(|part| assert_has(&pull.summary(), part));

    repo.git(&["switch", "-q", "main"]);
    repo.write("later.py", "later = 1\n").commit().git(&["rebase", "-q", "main", "topic"]);
    let audit = pull.review(&missing()).blocks().audit();
    assert_eq!(strings(&audit["read_earlier"]).len(), 3);

    let last = audit["findings"][0]["fingerprint"].as_str().unwrap();
    pull.post("lead", "issues/1/comments", json!({"body": format!("/assize waive {last} it is meant to wipe")}));
    pull.review(&missing()).exits(0).decides("waived");
    assert_eq!(pull.get("commits/topic/status")["state"], "success");

    // An author who edits the state gets a full review, in which nothing that was refuted stays so.
    let id = &pull.get("issues/1/comments")[0]["id"];
    let edited = pull.summary().replacen("= -->", "A -->", 1);
    pull.gitea.call("dev", "PATCH", &format!("{SHOP}/issues/comments/{id}"), json!({"body": edited}));
    let run = pull.review(&Model::finding(&found[1..2], None)).blocks();
    assert_has(&run.stderr, "was edited");
}

#[test]
#[ignore = "needs gitea"]
fn neither_a_slower_review_nor_spoilt_hearings_undo_a_block() {
    let pull = Pull { gitea: Gitea::start(), repo: Repo::with_change("") };
    pull.push();
    pull.post("dev", "pulls", json!({"title": "Work", "head": "topic", "base": "main"}));

    // The slow model answers only after the other review has published its finding.
    let is_published = Arc::new(AtomicBool::new(false));
    let slow = Model::answering({
        let is_published = Arc::clone(&is_published);
        move |_| wait_for("the other review", || is_published.load(SeqCst).then(Reply::approve))
    });
    let overtaken = thread::scope(|scope| {
        let overtaken = scope.spawn(|| pull.review(&slow));
        wait_for("the slow review's request", || slow.requests().pop());
        pull.review(&Model::finding(&[issue("error", "Drops a price")], None)).blocks();
        is_published.store(true, SeqCst);
        overtaken.join().unwrap()
    });
    assert_has(&overtaken.exits(1).stderr, "another review has published");

    for words in ["One.", "Two.", "Three."] {
        pull.reply(CHANGED_FILE, 2, words);
        pull.review(&Model::answering(|_| Reply::text("It stands."))).blocks();
    }
    let convinced = Model::finding(&[], Some("def cart_total(prices):"));
    pull.reply(CHANGED_FILE, 2, "Four.");
    pull.review(&convinced).blocks();
    assert!(convinced.requests().is_empty());
}

#[test]
#[ignore = "needs gitea"]
fn a_block_outlasts_other_accounts_other_pull_requests_and_deleted_comments() {
    let pull = Pull { gitea: Gitea::start(), repo: Repo::with_change("") };
    let missing = || Model::finding(&[], None);
    let open = || pull.post("dev", "pulls", json!({"title": "Work", "head": "topic", "base": "main"}));
    let amend = |message: &str| pull.repo.git(&["commit", "-q", "--amend", "-m", message]);
    pull.push();
    open();
    pull.review(&Model::finding(&[issue("error", "Drops a price")], None)).blocks();
    assert_has(&pull.review_as("lead", "1", &missing()).blocks().stderr, "another account");

    pull.gitea.call("dev", "PATCH", &format!("{SHOP}/pulls/1"), json!({"state": "closed"}));
    amend("Second");
    pull.push();
    open();
    assert_has(&pull.review_as("bot", "2", &missing()).blocks().stderr, "an earlier pull request");

    // Only a status on a commit that the force push takes away is left.
    let delete = |path: String| pull.gitea.call("bot", "DELETE", &format!("{SHOP}/{path}"), Value::Null);
    delete(format!("issues/comments/{}", pull.get("issues/2/comments")[0]["id"]));
    delete(format!("pulls/2/reviews/{}", pull.get("pulls/2/reviews")[0]["id"]));
    amend("Third");
    pull.push();
    wait_for("the force push's event", || {
        pull.get("issues/2/timeline").to_string().contains(r#"force_push\":true"#).then_some(())
    });
    pull.review_as("bot", "2", &missing()).inconclusive("memory_lost");
    pull.post("lead", "issues/2/comments", json!({"body": "/assize waive memory_lost I read the change"}));
    pull.review_as("bot", "2", &missing()).exits(0).decides("waived");
}

#[test]
#[ignore = "needs gitea"]
fn whoever_pushed_a_commit_cannot_waive_though_it_has_another_name() {
    let pull = Pull { gitea: Gitea::start(), repo: Repo::with_change("") };
    pull.push();
    pull.post("dev", "pulls", json!({"title": "Work", "head": "topic", "base": "main"}));
    // The push comes after more events than fit a page.
    for number in 0..55 {
        pull.post("guest", "issues/1/comments", json!({"body": format!("Remark {number}")}));
    }
    pull.repo.write("run.py", "def run(job):\n    job.wipe()\n").commit();
    pull.push_as("lead");
    let is_noted = |timeline: Value| timeline.as_array().unwrap().iter().any(|event| event["user"]["login"] == "lead");
    wait_for("the push's event", || is_noted(pull.get("issues/1/timeline")).then_some(()));
    let found = json!({"file": "run.py", "severity": "error", "message": "Wipes the job", "quote": "job.wipe()"});
    let audit = pull.review(&Model::finding(&[found], None)).blocks().audit();
    let waiver = format!("/assize waive {} it is mine", audit["findings"][0]["fingerprint"].as_str().unwrap());
    pull.post("lead", "issues/1/comments", json!({"body": waiver}));
    assert_has(&pull.review(&Model::approving()).blocks().stderr, "wrote or pushed");
}

#[test]
#[ignore = "needs gitea"]
fn a_reopened_pull_request_learns_what_another_found_meanwhile() {
    let pull = Pull { gitea: Gitea::start(), repo: Repo::with_change("") };
    let open = || pull.post("dev", "pulls", json!({"title": "Work", "head": "topic", "base": "main"}));
    let set = |number: u8, state: &str| {
        pull.gitea.call("dev", "PATCH", &format!("{SHOP}/pulls/{number}"), json!({"state": state}));
    };
    pull.push();
    open();
    pull.review(&Model::approving()).passes();
    set(1, "closed");
    open();
    pull.review_as("bot", "2", &Model::finding(&[issue("error", "Drops a price")], None)).blocks();
    set(2, "closed");
    set(1, "open");
    assert_has(&pull.review(&Model::finding(&[], None)).blocks().stderr, "an earlier pull request");
}
