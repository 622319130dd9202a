//! Under a policy, a repository may be stricter and never looser.

use crate::support::*;

#[test]
fn the_lower_threshold_decides() {
    let warning = || Model::replying([Reply::issues(&[issue("warning", "Odd")])]);
    for (own, policy) in [("warning", "error"), ("error", "warning")] {
        let [own, policy] = [own, policy].map(|severity| format!("gate: {{fail_on: {severity}}}\n"));
        Repo::with_change(&own).review_under(&policy).model(&warning()).run().blocks();
    }
}

#[test]
fn the_repositorys_secret_paths_stay_but_cannot_hide_its_code() {
    let (repo, model) = (Repo::with_change("deliberation: {secret_paths: ['*.salary']}\n"), Model::approving());
    repo.write("staff.salary", "ada 100\n").commit();
    repo.review_under("deliberation: {secret_paths: ['*.key']}\n").model(&model).run().passes();
    assert_lacks(&model.received_text(), "ada 100");

    for (pattern, file) in [("src/**", "src/a.py"), ("Shop.Web", "Shop.Web/A.cs"), ("**", "a.xyz"), ("*.yml", "ci.yml")]
    {
        let hiding =
            Repo::with_base(&[(".assize/config.yml", &format!("deliberation: {{secret_paths: ['{pattern}']}}"))]);
        let run =
            hiding.write(file, "a\n").commit().review_under("").model(&model).run().inconclusive("partial_coverage");
        assert_eq!(run.skipped("unreviewed"), [format!("{file}: secret_code")]);
    }
}

#[test]
fn the_repositorys_scanners_run_beside_the_policys() {
    let repo = Repo::with_semgrep(true, "");
    repo.fake_semgrep(&[2]).review_under("quality_gates: {scanners: []}\n").run().blocks();
}

#[test]
fn the_repository_cannot_narrow_the_review_through_profiles_or_limits() {
    let own = "review: {profiles: [security], max_batches: 1}\ndeliberation: {enabled: false}\n";
    let (repo, model) = (Repo::with_change(own), Model::approving());
    let audit = repo.review_under("").model(&model).run().passes().audit();
    let profiles: Vec<_> = audit["batches"].as_array().unwrap().iter().map(|batch| batch["profile"].as_str()).collect();
    assert_eq!(profiles, [None, Some("security")]);
    assert!(model.requests().iter().any(|request| !request.tools().is_empty()));
    assert_eq!(strings(&audit["config"]["policy"]["replaced"]), ["deliberation", "review"]);
}

#[test]
fn the_repository_may_demand_more() {
    Repo::with_change("review: {require_model: true}\n")
        .review_under("review: {require_model: false}\n")
        .run()
        .exits(1);
    let waive = ["--waive", "timeout", "--because", "late"];
    Repo::with_change("gate: {waivers: false}\n").review_under("gate: {waivers: true}\n").args(&waive).run().exits(2);
}
