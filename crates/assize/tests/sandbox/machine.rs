//! Runs a test on each kind of machine: as each user, with and without namespaces, and with old and new Landlock.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use assize_sandbox::{Confinement, Error, Limits, Project, Sandbox, Settings};
use assize_system::Scratch;
use rustix::process::{Gid, Uid, geteuid};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

const NOBODY: u32 = 65534;
/// That of Linux 5.19 to 6.1, which guards neither truncation, signals nor sockets.
const OLD_LANDLOCK: i32 = 2;
/// Nothing, what Ubuntu 24.04 denies, and what a strict container does.
const DENIED_CALLS: [&[i64]; 3] = [&[], &[libc::SYS_unshare], &[libc::SYS_unshare, libc::SYS_pidfd_getfd]];

pub struct Machine {
    pub home: PathBuf,
    pub work_tree: PathBuf,
    pub settings: Settings,
    pub has_namespaces: bool,
    pub has_loopback: bool,
    /// The project's tracked files. The work tree has other content at the same paths.
    tracked: Vec<(String, String)>,
    _scratch: Scratch,
}

pub fn on_every_machine(test: impl Fn(&mut Machine) + Sync) {
    let programs = programs();
    let users = if geteuid().is_root() { vec![None, Some(NOBODY)] } else { vec![None] };
    for user in users {
        for denied in DENIED_CALLS {
            for landlock in [None, Some(OLD_LANDLOCK)] {
                println!("user {user:?}, denied calls {denied:?}, Landlock {landlock:?}");
                // A user and a filter belong to one thread, and pass to the processes that it starts.
                let run = || {
                    user.inspect(|user| become_user(*user));
                    if !denied.is_empty() {
                        deny(denied);
                    }
                    let mut machine = Machine::new(programs.path(), landlock);
                    assert!(!(denied.contains(&libc::SYS_unshare) && machine.has_namespaces));
                    assert!(!(denied.contains(&libc::SYS_pidfd_getfd) && machine.has_loopback));
                    test(&mut machine);
                };
                std::thread::scope(|scope| scope.spawn(run).join().unwrap());
            }
        }
    }
}

/// Puts `assize` and the compiled `probe.c` where every user can start them.
fn programs() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"{ ln "$1" assize || cp "$1" assize; } && cc -o probe "$2" && chmod a+rx . assize probe"#;
    let probe = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sandbox/probe.c");
    let mut build = Command::new("sh");
    build.args(["-c", script, "sh", env!("CARGO_BIN_EXE_assize"), probe]).current_dir(folder.path());
    assert!(build.status().unwrap().success());
    folder
}

fn become_user(id: u32) {
    let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
    rustix::thread::set_thread_groups(&[]).unwrap();
    rustix::thread::set_thread_res_gid(group, group, group).unwrap();
    rustix::thread::set_thread_res_uid(user, user, user).unwrap();
}

fn deny(calls: &[i64]) {
    let calls: BTreeMap<_, _> = calls.iter().map(|call| (*call, Vec::new())).collect();
    let denial = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, denial, std::env::consts::ARCH.try_into().unwrap());
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
}

pub fn limits() -> Limits {
    Limits { deadline: Instant::now() + Duration::from_secs(120), max_output: 1 << 20, network: false }
}

/// Writes an executable file, and its folders.
pub fn write(file: &Path, content: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, content).unwrap();
    fs::set_permissions(file, Permissions::from_mode(0o755)).unwrap();
}

impl Machine {
    fn new(programs: &Path, max_landlock_version: Option<i32>) -> Self {
        let scratch = Scratch::new().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let work_tree = home.join("project");
        fs::create_dir(&work_tree).unwrap();
        let mut settings =
            Settings { stage_program: Some(programs.join("assize")), max_landlock_version, ..Settings::default() };
        settings.environment.insert("HOME".into(), home.clone().into());
        settings.environment.insert("PATH".into(), format!("{}:/usr/bin:/bin", programs.display()).into());
        let Confinement::Kernel { has_namespaces, has_loopback, .. } = Sandbox::try_out(&settings).unwrap() else {
            panic!("no wrapper was named")
        };
        Self { home, work_tree, settings, has_namespaces, has_loopback, tracked: Vec::new(), _scratch: scratch }
    }

    pub fn track(&mut self, path: &str, under_test: &str, in_work_tree: &str) {
        write(&self.work_tree.join(path), in_work_tree);
        self.tracked.push((path.to_owned(), under_test.to_owned()));
    }

    pub fn add_to_path(&mut self, folder: &Path) {
        let path = self.settings.environment.entry("PATH".into()).or_default();
        path.push(":");
        path.push(folder);
    }

    pub fn sandbox(&self) -> Sandbox {
        let tracked = self.tracked.iter().map(|(path, _)| path.into()).collect();
        let project = Project { work_tree: Some(&self.work_tree), git_folder: None, tracked };
        let mut sandbox = Sandbox::new(&self.settings, &project).unwrap();
        let write_tree = |root: &Path| {
            for (path, content) in &self.tracked {
                write(&root.join(path), content);
            }
            Ok(())
        };
        sandbox.fill(write_tree).unwrap();
        sandbox
    }

    /// Returns what a shell script prints on stdout. `$1` is the real home folder, and `$2` the work tree.
    pub fn try_script(&self, script: &str, limits: Limits) -> Result<String, Error> {
        let command = ["sh", "-c", script, "sh", self.home.to_str().unwrap(), self.work_tree.to_str().unwrap()];
        let output = self.sandbox().run(&command.map(str::to_owned), limits)?;
        println!("{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub fn script(&self, script: &str) -> String {
        self.try_script(script, limits()).unwrap()
    }
}
