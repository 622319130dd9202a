//! What the model is told about a changed lockfile.

use crate::support::*;

#[test]
fn the_model_is_told_which_packages_are_new_and_the_record_repeats_it() {
    let (repo, model) = (Repo::with_base(&[("go.sum", "a.io/x v1.0.0 h1:a\n")]), Model::approving());
    repo.write("go.sum", "a.io/x v1.1.0 h1:b\nb.io/y v2.0.0 h1:c\n").write("a.go", "package a\n");
    let record = repo.outside("r.json").display().to_string();
    repo.assize(&["review", "--uncommitted"]).recorded_at(&record).model(&model).run().passes();
    assert_has(&model.received_text(), "go.sum: a.io/x v1.0.0 -> v1.1.0; b.io/y v2.0.0");
    repo.commit().assize(&["verify", &record]).run().exits(0);
}
