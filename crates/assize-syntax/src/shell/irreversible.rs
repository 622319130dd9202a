//! Commands whose effect cannot be taken back.

use super::command::{Command, base_name, listed};
use super::files::script_of;
use super::lexer::MAX_NESTING;
use super::pushes::Pushes;
use super::rule::{self, Rule};
use super::scratch::Scratch;
use super::surroundings::{Surroundings, Unknown};
use super::uploads::Uploads;
use super::wrappers::commands;

const RULES: &[Rule] = &[
    ("git", "push -f|--force|--force-with-lease|-d|--delete|--mirror|--prune !-n"),
    ("git", "push ..+*|:* !-n"),
    ("git", "reset --hard"),
    ("git", "clean -f|--force !-n"),
    ("git", "filter-branch|filter-repo !--analyze"),
    ("git", "reflog expire|delete"),
    ("git", "stash clear|drop"),
    ("git", "gc --prune"),
    ("git-filter-repo bfg shred wipefs blkdiscard mkfs mkfs.* mke2fs mkswap lvremove vgremove", ""),
    ("zfs zpool", "destroy"),
    ("rsync", "--delete|--delete-after|--delete-before|--delete-during !-n"),
    ("crontab", "-r"),
    ("npm pnpm yarn bun lerna changeset deno jsr", "publish|unpublish|deprecate"),
    ("npm pnpm yarn", "run|npm publish|release"),
    ("cargo poetry uv flit hatch pdm vsce ovsx dart", "publish|yank"),
    ("twine", "upload"),
    ("python python3", "setup.py ..upload"),
    ("gem nuget helm", "push|yank"),
    ("dotnet", "nuget push|delete"),
    ("mvn mvnw", "..deploy|release:perform"),
    ("gradle gradlew", "..publish"),
    ("semantic-release", ""),
    ("goreleaser", "release !--snapshot"),
    ("docker podman buildah docker-compose", "push"),
    ("docker podman", "image|manifest|compose push"),
    ("docker podman", "build|buildx --push"),
    ("docker podman", "volume rm|prune"),
    ("docker podman", "system prune"),
    ("docker podman docker-compose", "..down -v|--volumes"),
    ("gh glab", "release create|upload|delete|delete-asset"),
    ("gh glab", "repo|issue|secret|gist delete"),
    ("gh glab", "pr|mr merge"),
    ("gh", "repo edit --visibility"),
    ("terraform tofu terragrunt", "apply|destroy"),
    ("terragrunt", "run-all apply|destroy"),
    ("terraform tofu pulumi", "state|stack|workspace rm|delete"),
    ("pulumi", "up|update|apply|destroy"),
    ("cdk cdktf serverless sls sam", "deploy|destroy|remove|delete"),
    ("kubectl oc eksctl", "delete|drain"),
    ("helm", "uninstall|delete|del|un"),
    ("aws", "..delete-*|terminate-*|deregister-*|purge-*|batch-delete-*|send-email|schedule-key-deletion"),
    ("aws", "s3 rm|rb"),
    ("aws", "s3 sync --delete"),
    ("gcloud az doctl gsutil bq fly flyctl heroku wrangler vercel firebase rclone", "..delete|destroy|purge|rm|rb"),
    ("heroku firebase", "*:destroy|*:delete|pg:reset"),
    ("http https xh", "DELETE"),
    ("dropdb dropuser", ""),
    ("mysqladmin", "..drop"),
    ("rails rake", "..db:drop|db:reset|db:purge"),
    ("prisma", "migrate reset"),
    ("python python3", "manage.py flush"),
    ("sendmail mail mailx mutt msmtp swaks", ""),
    ("git", "send-email"),
];
const DISCARDED_WORK: &[Rule] = &[
    ("git", "checkout --|-f|--force"),
    ("git", "checkout ...|./|:/"),
    ("git", "restore !-S|--staged"),
    ("git", "restore -W|--worktree"),
    ("git", "switch -f|--force|--discard-changes"),
    ("git", "branch -D"),
    ("git", "branch -d|--delete -f|--force"),
    ("git", "worktree remove -f|--force"),
    ("git", "rm -f|--force !--cached"),
    ("git", "update-ref -d"),
];
const UNDONE_MIGRATIONS: &[Rule] = &[
    ("alembic flask aerich", "..downgrade"),
    ("rails rake", "..db:rollback|db:migrate:down|db:migrate:redo|db:migrate:reset|db:schema:load"),
    ("python python3", "*manage.py migrate ..zero"),
    ("django-admin manage.py", "migrate ..zero"),
    ("knex sequelize sequelize-cli typeorm npm pnpm yarn bun", "..*migrate:rollback|*migrate:down|db:migrate:undo*"),
    (
        "sequelize sequelize-cli typeorm npm pnpm yarn bun",
        "..migration:revert|schema:drop|db:drop|db:reset|db:rollback",
    ),
    ("flyway", "clean|undo"),
    ("liquibase", "rollback|rollback-count|rollbackCount|rollback-to-date|drop-all|dropAll"),
    ("goose migrate dbmate sql-migrate node-pg-migrate db-migrate", "..down|down-to|reset|redo|rollback|drop"),
    ("diesel sqlx supabase", "migration|migrate|database|db revert|redo|reset|drop|down"),
    ("mix", "ecto.rollback|ecto.drop|ecto.reset"),
    ("php sail", "artisan migrate:rollback|migrate:fresh|migrate:reset|migrate:refresh|db:wipe"),
    ("prisma", "db push --force-reset|--accept-data-loss"),
    ("dotnet", "ef database drop"),
];
const DEPLOYMENTS: &[Rule] = &[
    ("vercel", "--prod|--production"),
    ("vercel", "promote|rollback"),
    ("netlify ntl", "deploy --prod|-p"),
    ("fly flyctl firebase eb kamal sst dep mina nomad", "deploy|redeploy"),
    ("wrangler", "..deploy|publish|rollback"),
    ("gcloud az cap", "..deploy"),
    ("az", "webapp|containerapp up"),
    ("railway azd", "up|deploy"),
    ("heroku", "container:release|pipelines:promote|rollback"),
    ("aws", "..deploy|create-deployment|update-service|update-stack|update-function-code"),
    ("kubectl oc", "apply|replace|patch|scale|set"),
    ("kubectl oc", "rollout restart|undo"),
    ("helm helmfile", "install|upgrade|rollback|apply|sync"),
    ("argocd", "app sync|rollback|delete"),
    ("docker", "stack deploy|rm"),
    ("ansible-playbook", "!-C|--check|--syntax-check|--list-tasks"),
    ("npm pnpm yarn bun", "run deploy|deploy:*"),
    ("yarn", "deploy|deploy:*"),
    ("make just task rake", "..deploy|deploy-prod*|deploy:* !-n"),
];
const SQL_CLIENTS: &str = "psql mysql mariadb sqlite3 duckdb sqlcmd sqlplus cqlsh clickhouse-client cockroach bq";
const MONGO_CALLS: &[&str] = &[".drop(", ".dropDatabase(", ".deleteMany(", ".deleteOne(", ".remove("];
const HARMLESS_DEVICES: &str = "null zero stdout stderr tty fd shm";
const DISKS: &[&str] = &["/dev/sd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/disk", "/dev/mmcblk"];
/// Folders that a build makes again.
pub(super) const REGENERABLE: &str = "build _build dist out target node_modules coverage htmlcov obj __pycache__ .venv \
    venv .tox .cache .pytest_cache .mypy_cache .ruff_cache .next .nuxt .turbo .gradle \
    .parcel-cache .svelte-kit .terraform .dart_tool Pods cmake-build-debug cmake-build-release test-results \
    playwright-report";
/// Files that a tool makes again, or leaves behind.
const LITTER: &str = "*.pyc *.pyo *.o *.class *.orig *.rej *.swp *~ .DS_Store *.egg-info";

/// The first plainly irreversible command of a script. A script that nests too deeply to be read counts as one.
pub fn irreversible(script: &str) -> Option<String> {
    irreversible_in(&[script], &Unknown)
}

/// As [`irreversible`], for scripts that run in turn in one shell, with what is known of the place where they run.
pub fn irreversible_in(scripts: &[&str], around: &dyn Surroundings) -> Option<String> {
    let Ok(commands) = scripts.iter().map(|script| commands(script)).collect::<Result<Vec<_>, _>>() else {
        return Some(format!("a script nested more than {MAX_NESTING} levels deep, which cannot be checked"));
    };
    let (mut scratch, mut pushes, mut uploads) = (Scratch::default(), Pushes::default(), Uploads::default());
    commands.iter().flatten().find_map(|command| {
        if let Some(disk) = command.writes.iter().find(|path| DISKS.iter().any(|disk| path.starts_with(disk))) {
            return Some(format!("{} > {disk}", command.text()));
        }
        scratch.note(command, around);
        let is_expendable = |path: &str| is_regenerable(path) || scratch.holds(path);
        let is_final = pushes.reaches_default_branch(command, around)
            || uploads.sends_secret(command, around)
            || destroys(command, &is_expendable);
        (is_final && !rule::is_rehearsal(command)).then(|| command.text())
    })
}

fn destroys(command: &Command, is_expendable: &dyn Fn(&str) -> bool) -> bool {
    let mut texts = command.args().iter().chain([&command.input]);
    match command.program() {
        "rm" => command.has("-r|-R|--recursive") && !command.operands().all(is_expendable),
        "rimraf" => !command.operands().all(is_expendable),
        "find" => find_deletes(command, is_expendable),
        "dd" => texts
            .filter_map(|arg| arg.strip_prefix("of=/dev/")?.split('/').next())
            .any(|device| !listed(HARMLESS_DEVICES, device)),
        "curl" | "wget" => requests_deletion(command),
        "gh" | "glab" if rule::meets(command, "api") => requests_deletion(command),
        "mongo" | "mongosh" => texts.any(|text| MONGO_CALLS.iter().any(|call| text.contains(call))),
        "redis-cli" | "valkey-cli" => texts
            .flat_map(|text| text.split_whitespace())
            .any(|word| listed("flushall flushdb", &word.to_ascii_lowercase())),
        _ if command.is(SQL_CLIENTS) => texts.any(|text| sql_destroys(text)),
        _ => {
            let tables = [RULES, DISCARDED_WORK, UNDONE_MIGRATIONS, DEPLOYMENTS];
            tables.iter().any(|rules| rule::any(rules, command)) || is_deployment_script(command)
        }
    }
}

fn is_deployment_script(command: &Command) -> bool {
    script_of(command).is_some_and(|path| base_name(path).split(['.', '-', '_']).next() == Some("deploy"))
}

fn find_deletes(command: &Command, is_expendable: &dyn Fn(&str) -> bool) -> bool {
    let args = command.args();
    let deletes = command.has("-delete")
        || args
            .windows(2)
            .any(|pair| matches!(pair, [action, program] if action.starts_with("-exec") && program == "rm"));
    let mut roots = args.iter().take_while(|arg| !arg.starts_with('-')).peekable();
    deletes && !finds_only_litter(command) && !(roots.peek().is_some() && roots.all(|root| is_expendable(root)))
}

/// Whether `find` acts only on what has one name, and that is of something which is made again.
pub(super) fn finds_only_litter(find: &Command) -> bool {
    let tests: Vec<&String> =
        find.args().iter().take_while(|arg| *arg != "-delete" && !arg.starts_with("-exec")).collect();
    // Such names as `build` and `out` may be those of source folders further down.
    let is_litter = |name: &str| listed(LITTER, name) || listed(REGENERABLE, name) && name.contains(['_', '.']);
    !find.args().iter().any(|arg| listed("-o -or ! -not ,", arg))
        && tests.windows(2).any(|pair| pair[0] == "-name" && is_litter(pair[1]))
}

fn requests_deletion(command: &Command) -> bool {
    let mut previous = "";
    command.args().iter().any(|arg| {
        let short = previous.starts_with('-') && previous.ends_with('X');
        let named = short || listed("--request --method", previous);
        previous = arg;
        let lower = arg.to_ascii_lowercase();
        (named && lower == "delete") || listed("-xdelete --request=delete --method=delete", &lower)
    })
}

fn is_regenerable(path: &str) -> bool {
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.contains(&"..") || path.starts_with('~') || path.contains(['$', '{']) {
        return false;
    }
    if path.starts_with('/') {
        return matches!(parts.as_slice(), ["tmp", _, ..] | ["var" | "private", "tmp", _, ..]);
    }
    parts.iter().any(|part| listed(REGENERABLE, part) || part.ends_with(".egg-info"))
}

fn sql_destroys(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let text = match text.split_once('=') {
        Some((option, value)) if option.starts_with("--") && !option.contains(' ') => value,
        _ => text.strip_prefix("-c").or_else(|| text.strip_prefix("-e")).unwrap_or(&text),
    };
    let code: Vec<_> = text.lines().filter_map(|line| line.split("-- ").next()).collect();
    let code = code.join(" ").split('\'').step_by(2).collect::<Vec<_>>().join(" ");
    code.split(';').any(|statement| {
        let words: Vec<_> = statement.split_whitespace().collect();
        matches!(words.as_slice(), ["drop" | "truncate" | "delete", _, ..])
            || words
                .windows(2)
                .any(|pair| matches!(pair, ["drop", "column" | "table" | "partition"] | ["delete", "from"]))
    })
}
