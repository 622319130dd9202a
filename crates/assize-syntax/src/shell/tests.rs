use super::*;

/// Cases are separated by ` ¦ ` or by a line that ends in `¦`.
fn table(fact: impl Fn(&str) -> bool, holds: &str, does_not: &str) {
    let wrong = |cases: &str, expected| -> Vec<String> {
        cases.split('¦').map(str::trim).filter(|case| fact(case) != expected).map(String::from).collect()
    };
    assert_eq!((wrong(holds, true), wrong(does_not, false)), (vec![], vec![]));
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
        cat <<E\nit's\nE\nmkfs.ext4 a ¦ python -m twine upload a ¦ echo a | mail b ¦ docker compose exec db dropdb a",
        "git push origin main ¦ git push --follow-tags ¦ git clean -nf ¦ npm publish --dry-run ¦ shred --help ¦
        echo 'rm -rf /' ¦ git commit -m 'git push -f' ¦ grep 'DROP TABLE' a ¦ ls # rm -rf / ¦ rm -f a ¦
        rm -rf ./build web/node_modules /tmp/a 2>/dev/null ¦ cat <<'E'\n$(rm -rf a)\nE ¦ command -v shred ¦
        psql -c \"select 'drop table a'\" ¦ terraform plan ¦ dd if=a of=/dev/null ¦ find build -delete",
    );
    assert_eq!(irreversible("ls && sudo git push --force origin main").unwrap(), "git push --force origin main");
}

#[test]
fn deep_nesting_is_not_waved_through() {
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
        git checkout a ¦ ./checkout.sh ¦ make",
    );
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
