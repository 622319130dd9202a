//! The records that are kept in the state folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::*;

const RECORDS: &str = "home/.local/state/assize/records";

fn listed(repo: &Repo, flags: &[&str]) -> Vec<Value> {
    repo.assize(&["log", "--format", "json"]).args(flags).run().exits(0).json().as_array().unwrap().clone()
}

#[test]
fn records_are_listed_newest_first_and_named_by_id() {
    let repo = Repo::with_change("");
    repo.assize(&["report", "@last"]).run().refuses(&["assize log"]);
    repo.review().run().passes();
    repo.assize(&["council", &repo.write_outside("pack.yml", "question: Ship?\n")]).run().exits(1);
    let entries = listed(&repo, &[]);
    let summary: Vec<String> = entries.iter().map(|entry| format!("{} {}", entry["kind"], entry["decision"])).collect();
    assert_eq!(summary, [r#""council" "NO_GO""#, r#""review" "pass""#]);
    let id = entries[1]["id"].as_str().unwrap();
    assert_has(&repo.assize(&["log"]).run().exits(0).stdout, id);
    assert_has(&repo.assize(&["verify", id]).run().exits(0).stdout, "a review");
    assert_has(&repo.assize(&["report", "@last"]).run().exits(0).stdout, "Ship?");
    repo.review().args(&["--since", "@last"]).run().passes();
    assert_eq!(fs::metadata(repo.outside(RECORDS)).unwrap().permissions().mode() & 0o077, 0);

    let elsewhere =
        |flags: &[&str]| repo.assize(&["log", "--format", "json"]).args(flags).dir(repo.outside("tmp")).run().json();
    assert_eq!([elsewhere(&[]), elsewhere(&["--all", "-n", "2"])].map(|all| all.as_array().unwrap().len()), [0, 2]);
}

#[test]
fn the_log_can_be_off_and_its_failure_changes_no_decision() {
    let repo = Repo::with_change("");
    repo.review().env("ASSIZE_LOG", "OFF").run().passes();
    assert!(!repo.outside(RECORDS).exists());
    let unwritable = repo.review().env("XDG_STATE_HOME", repo.write_outside("a-file", ""));
    assert_has(&unwritable.run().passes().stderr, "not in the log");
}

#[test]
fn the_oldest_records_make_room() {
    let repo = Repo::with_change("");
    let old = |number: u32| format!("{RECORDS}/{number:017}-{number:012}.json");
    (0..1000).for_each(|number| drop(repo.write_outside(&old(number), "{}")));
    repo.review().run().passes();
    assert!(!repo.outside(&old(0)).exists() && repo.outside(&old(1)).exists());
    fs::File::create(repo.outside(&old(900))).unwrap().set_len(256 << 20).unwrap();
    repo.review().run().passes();
    assert!(!repo.outside(&old(900)).exists() && repo.outside(&old(901)).exists());
}

#[test]
fn only_the_owner_can_read_the_log_and_the_cache() {
    fn open_to_others(path: &std::path::Path) -> Vec<std::path::PathBuf> {
        let inside = fs::read_dir(path).into_iter().flatten().flat_map(|entry| open_to_others(&entry.unwrap().path()));
        let is_open = fs::metadata(path).unwrap().permissions().mode() & 0o077 != 0;
        inside.chain(is_open.then(|| path.to_owned())).collect()
    }
    let repo = Repo::with_change("");
    let cache = repo.outside("home/.cache/assize");
    fs::create_dir_all(&cache).unwrap();
    fs::set_permissions(&cache, fs::Permissions::from_mode(0o755)).unwrap();
    repo.review().model(&Model::approving()).env("XDG_CACHE_HOME", "").run().passes();
    repo.assize(&["index", ".", "--family", "code"]).env("XDG_CACHE_HOME", "").run().exits(0);
    assert!(cache.join("answers").exists() && cache.join("index").exists());
    for folder in [cache, repo.outside("home/.local/state/assize")] {
        assert_eq!(open_to_others(&folder), [] as [std::path::PathBuf; 0]);
    }
}

#[test]
fn what_a_killed_run_left_gives_no_warning_and_is_cleared() {
    let repo = Repo::with_change("");
    repo.review().run().passes();
    let record = listed(&repo, &[])[0]["record"].as_str().unwrap().to_owned();
    fs::remove_file(record.replace(".json", ".entry")).unwrap();
    let litter = [".assize-Ab12Cd", "00000000000000001-000000000001.entry"].map(|name| format!("{RECORDS}/{name}"));
    litter.iter().for_each(|path| drop(repo.write_outside(path, "{\"format\":")));

    let run = repo.assize(&["log", "--all", "--format", "json"]).run().exits(0);
    assert_eq!((run.stderr.as_str(), &run.json()[0]["decision"]), ("", &Value::from("pass")));
    assert!(litter.iter().all(|path| !repo.outside(path).exists()));
}
