//! A real Gitea on loopback, with the repository dev/shop. The command line's tests use it too.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

const NOBODY: u32 = 65534;
const USERS: [&str; 4] = ["dev", "lead", "bot", "guest"];

pub struct Gitea {
    pub url: String,
    tokens: [String; 4],
    server: Child,
    _home: tempfile::TempDir,
}

impl Gitea {
    /// `dev` owns the repository, `lead` and `bot` can write to it, and `guest` can read it.
    pub fn start() -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let home = folder.path();
        let path = std::env::var_os("PATH").unwrap();
        let program = std::env::split_paths(&path).map(|folder| folder.join("gitea")).find(|file| file.is_file());
        // The program is copied because the user that runs it may be unable to reach the original.
        std::fs::copy(program.expect("put gitea on PATH"), home.join("gitea")).unwrap();
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let url = format!("http://127.0.0.1:{port}");
        let settings = format!(
            "[server]\nHTTP_ADDR=127.0.0.1\nHTTP_PORT={port}\nROOT_URL={url}/\nDISABLE_SSH=true\nOFFLINE_MODE=true\n\
         [database]\nDB_TYPE=sqlite3\n[security]\nINSTALL_LOCK=true\n[cron.update_checker]\nENABLED=false\n"
        );
        std::fs::write(home.join("app.ini"), settings).unwrap();
        let admin = |words: &str| {
            let output = gitea(home, words).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap().split_whitespace().last().unwrap_or_default().to_owned()
        };
        admin("migrate");
        let tokens = USERS.map(|name| {
            let options = "--random-password --must-change-password=false";
            admin(&format!("admin user create --username {name} --email {name}@example.com {options}"));
            admin(&format!("admin user generate-access-token -u {name} --scopes all --raw"))
        });
        let server = gitea(home, "web").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let gitea = Self { url, tokens, server, _home: folder };
        gitea.call("dev", "POST", "user/repos", json!({"name": "shop", "auto_init": true, "default_branch": "main"}));
        for (name, permission) in [("lead", "write"), ("bot", "write"), ("guest", "read")] {
            gitea.call(
                "dev",
                "PUT",
                &format!("repos/dev/shop/collaborators/{name}"),
                json!({"permission": permission}),
            );
        }
        gitea
    }

    pub fn token(&self, user: &str) -> &str {
        &self.tokens[USERS.iter().position(|name| *name == user).unwrap()]
    }

    /// Repeats a request until it succeeds, because Gitea does much of its work in the background.
    pub fn call(&self, user: &str, method: &str, path: &str, body: Value) -> Value {
        let agent = assize_system::http::NetworkSettings::default().agent(&self.url.parse().unwrap()).unwrap();
        eventually(|| {
            let request = ureq::http::Request::builder().method(method).uri(format!("{}/api/v1/{path}", self.url));
            let request = request.header("authorization", format!("token {}", self.token(user)));
            let mut reply =
                agent.run(request.header("content-type", "application/json").body(body.to_string()).unwrap()).ok()?;
            let json = serde_json::from_slice::<Value>(&reply.body_mut().read_to_vec().ok()?).unwrap_or_default();
            reply.status().is_success().then_some(json)
        })
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

fn gitea(home: &Path, words: &str) -> Command {
    let mut command = Command::new(home.join("gitea"));
    command.arg("-c").arg(home.join("app.ini")).args(words.split(' ')).current_dir(home).env_clear();
    command.env("PATH", "/usr/local/bin:/usr/bin:/bin").env("HOME", home).env("USER", "nobody");
    // Gitea refuses to run as root.
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(home, Some(NOBODY), None).unwrap();
        std::os::unix::fs::chown(home.join("app.ini"), Some(NOBODY), None).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn eventually<T>(attempt: impl Fn() -> Option<T>) -> T {
    for _ in 0..150 {
        if let Some(result) = attempt() {
            return result;
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    panic!("Gitea did not get there in time")
}
