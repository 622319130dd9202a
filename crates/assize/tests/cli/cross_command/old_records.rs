//! Records as they were first released. They are never regenerated: every later release has to open them, whole.

use std::fs;
use std::path::{Path, PathBuf};

use assize_core::Record;
use assize_host::files::read_record;
use serde_json::{Value, json};

use crate::support::*;

/// The ids in the log that 0.1.2 wrote. The review went on from an earlier one, and the mission was validated.
const REVIEW: &str = "52b11d06b340";
const COUNCIL: &str = "0804bf7cceef";
const MISSION: &str = "4cec41ab41d0";

fn of_0_1_2(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/records/0.1.2").join(name)
}

/// The repository that 0.1.2 worked on, with the log that it left.
fn as_0_1_2_left_it() -> Repo {
    let repo = Repo::empty();
    let history = fs::File::open(of_0_1_2("repository.txt")).unwrap();
    assert!(repo.command("git").args(["fast-import", "--quiet"]).stdin(history).status().unwrap().success());
    repo.git(&["checkout", "-qf", "feature"]);
    let log = repo.outside("home/.local/state/assize/records");
    fs::create_dir_all(&log).unwrap();
    for file in fs::read_dir(of_0_1_2("log")).unwrap().flatten() {
        fs::copy(file.path(), log.join(file.file_name())).unwrap();
    }
    repo
}

/// Whether all that `stored` holds is still in `opened`, which may have gained fields.
fn is_kept(stored: &Value, opened: &Value) -> bool {
    match (stored, opened) {
        (Value::Object(stored), _) => stored.iter().all(|(key, value)| is_kept(value, &opened[key])),
        (Value::Array(stored), Value::Array(opened)) => {
            stored.len() == opened.len() && stored.iter().zip(opened).all(|(a, b)| is_kept(a, b))
        }
        _ => stored == opened,
    }
}

/// The record at `path`, read into its type and written out again.
fn reopened(path: &Path) -> Value {
    match read_record(path).unwrap() {
        Record::Audit(record) => json!(record),
        Record::Pack(record) => json!(record),
        Record::Council(record) => json!(record),
        Record::Run(record) => json!(record),
    }
}

#[test]
fn every_released_format_opens_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/records");
    for name in ["audit-1.json", "council-1.json", "pack-1.json", "run-1.json"] {
        let stored: Value = serde_json::from_slice(&fs::read(folder.join(name)).unwrap()).unwrap();
        let opened = reopened(&folder.join(name));
        assert!(is_kept(&stored, &opened), "{name}");
    }
}

#[test]
fn the_records_of_0_1_2_open_whole() {
    let files = fs::read_dir(of_0_1_2("log")).unwrap().flatten().map(|file| file.path());
    let records: Vec<PathBuf> = files.filter(|path| path.extension().unwrap() == "json").collect();
    assert_eq!(records.len(), 3);
    for path in records {
        // That release did not hide this password. The file keeps it, and what is shown of the file does not.
        let stored = fs::read_to_string(&path).unwrap().replace("hunter22", "[REDACTED]");
        let opened = reopened(&path);
        assert!(is_kept(&serde_json::from_str(&stored).unwrap(), &opened), "{}", path.display());
    }
}

#[test]
fn the_log_of_0_1_2_is_listed_reported_and_verified() {
    let repo = as_0_1_2_left_it();
    let listed = repo.assize(&["log", "--all", "--format", "json"]).run().exits(0).json();
    let summary = |entry: &Value| json!([entry["id"], entry["kind"], entry["decision"], entry["exit_code"]]);
    assert_eq!(
        json!(listed.as_array().unwrap().iter().map(summary).collect::<Vec<_>>()),
        json!([[MISSION, "run", "GO", 6], [COUNCIL, "council", "NO_GO", 1], [REVIEW, "review", "blocked", 3]])
    );
    for id in [REVIEW, COUNCIL, MISSION] {
        repo.assize(&["report", id]).run().exits(0);
        repo.assize(&["verify", id]).run().exits(0);
    }
}

#[test]
fn the_findings_that_0_1_2_remembered_still_stand() {
    let repo = as_0_1_2_left_it();
    let review = repo.assize(&["review", "--base", "main", "--since", REVIEW]).recorded().model(&Model::approving());
    let audit = review.run().blocks().audit();
    let files: Vec<&Value> = audit["findings"].as_array().unwrap().iter().map(|finding| &finding["file"]).collect();
    assert_eq!(json!(files), json!(["app.py", "db.py"]));
}

#[test]
fn an_attestation_of_0_1_2_proves_its_commit_and_no_other() {
    let repo = as_0_1_2_left_it();
    let [proof, key] = ["attestation.json", "key.pub"].map(|name| of_0_1_2(name).display().to_string());
    repo.assize(&["verify", &proof, "--key", &key, "--commit", "feature"]).run().exits(0);
    repo.assize(&["verify", &proof, "--key", &key, "--commit", "feature~1"]).run().exits(3);
}

#[test]
fn a_record_of_millions_of_tiny_values_is_refused_unparsed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dense.json");
    fs::write(&path, format!("[{}0]", "0,".repeat(5_000_001))).unwrap();
    assert!(read_record(&path).unwrap_err().to_string().contains("limit"));
}
