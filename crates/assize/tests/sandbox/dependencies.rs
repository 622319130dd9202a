//! Toolchains and installed dependencies are there, and lead to the tree under test.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::machine::{on_every_machine, write};

#[test]
fn a_workspace_link_leads_to_the_tree_under_test() {
    on_every_machine(|machine| {
        machine.track("packages/lib/index.js", "under test\n", "work tree\n");
        let modules = machine.work_tree.join("node_modules");
        write(&modules.join("tool/cli"), "#!/bin/sh\necho tool\n");
        write(&modules.join(".cache/stale"), "stale\n");
        write(&machine.work_tree.join("packages/lib/node_modules/own/file"), "own\n");
        for folder in [".bin", "@org"] {
            fs::create_dir(modules.join(folder)).unwrap();
        }
        symlink("../tool/cli", modules.join(".bin/tool")).unwrap();
        symlink("../../packages/lib", modules.join("@org/lib")).unwrap();
        symlink(machine.work_tree.join("packages/lib"), modules.join("absolute")).unwrap();

        let script = "tool; cd node_modules; cat @org/lib/index.js absolute/index.js absolute/node_modules/own/file .cache/stale";
        assert_eq!(machine.script(script), "tool\nunder test\nunder test\nown\n");
    });
}

#[test]
fn a_snapshot_of_a_local_package_gives_way_to_the_tree_under_test() {
    on_every_machine(|machine| {
        let manifest = r#"{"dependencies": {"yarn": "file:a", "@by/pnpm": "file:./b", "../../outside": "file:a"}}"#;
        machine.track("package.json", manifest, manifest);
        for path in ["a/index.js", "b/index.js"] {
            machine.track(path, "under test\n", "work tree\n");
        }
        let modules = machine.work_tree.join("node_modules");
        for path in ["yarn/index.js", ".pnpm/b/node_modules/@by/pnpm/index.js"] {
            write(&modules.join(path), "snapshot\n");
        }
        for path in ["yarn/node_modules/own", ".pnpm/b/node_modules/own"] {
            write(&modules.join(path), "own\n");
        }
        fs::create_dir(modules.join("@by")).unwrap();
        symlink("../.pnpm/b/node_modules/@by/pnpm", modules.join("@by/pnpm")).unwrap();

        let script = "cd node_modules; for name in yarn @by/pnpm; do cat $name/index.js $name/node_modules/own; done";
        assert_eq!(machine.script(script), "under test\nown\n".repeat(2));
    });
}

#[test]
fn a_generated_version_file_is_there() {
    on_every_machine(|machine| {
        machine.track("src/app/__init__.py", "", "");
        write(&machine.work_tree.join("src/app/_version.py"), "1.0\n");
        write(&machine.home.join("key"), "private\n");
        symlink(machine.home.join("key"), machine.work_tree.join("_version.py")).unwrap();
        assert_eq!(machine.script(r#"cat src/app/_version.py _version.py "$1/key""#), "1.0\n");
    });
}

#[test]
fn tools_that_would_look_outside_are_told_not_to() {
    on_every_machine(|machine| {
        write(&machine.home.join(".cache/node/corepack/pnpm"), "pnpm\n");
        let script = r#"cat ~/.cache/node/corepack/pnpm; echo "$UV_NO_SYNC"
            eval "set -- $JAVA_TOOL_OPTIONS"; test "$*" = "-Duser.home=$HOME -Djava.io.tmpdir=$TMPDIR" && echo java"#;
        assert_eq!(machine.script(script), "pnpm\n1\njava\n");
    });
}

#[test]
fn a_tracked_folder_is_not_taken_from_the_work_tree() {
    on_every_machine(|machine| {
        machine.track("vendor/a", "under test\n", "work tree\n");
        write(&machine.work_tree.join("vendor/b"), "work tree\n");
        write(&machine.home.join("private/key"), "private\n");
        symlink(machine.home.join("private"), machine.work_tree.join("node_modules")).unwrap();
        assert_eq!(machine.script(r#"cat vendor/* "$2"/vendor/a node_modules/key "$1/private/key""#), "under test\n");
    });
}

#[test]
fn a_program_on_the_path_has_its_installation() {
    on_every_machine(|machine| {
        let installation = machine.home.join(".local/share/pipx/venvs/tool");
        write(&installation.join("bin/tool"), &format!("#!/bin/sh\ncat {}/lib/data\n", installation.display()));
        write(&installation.join("lib/data"), "data\n");
        write(&machine.home.join(".cargo/registry/crate"), "crate\n");
        let programs = machine.home.join(".local/bin");
        fs::create_dir(&programs).unwrap();
        symlink(installation.join("bin/tool"), programs.join("tool")).unwrap();
        machine.add_to_path(&programs);
        assert_eq!(machine.script("tool; cat ~/.cargo/registry/crate"), "data\ncrate\n");
    });
}

#[test]
fn the_operator_can_add_paths_and_variables() {
    on_every_machine(|machine| {
        write(&machine.work_tree.join("build/generated"), "generated\n");
        write(&machine.home.join(".m2/repository/jar"), "jar\n");
        machine.settings.readable = vec!["./build/generated".into(), machine.home.join(".m2/repository")];
        machine.settings.environment.insert("MODE".into(), "quick".into());
        machine.settings.passed_variables.push("MODE".to_owned());
        assert_eq!(machine.script("cat build/generated ~/.m2/repository/jar; echo $MODE"), "generated\njar\nquick\n");
    });
}

#[test]
fn a_wrapper_gets_the_command_and_is_told_what_to_allow() {
    on_every_machine(|machine| {
        machine.settings.environment.insert("DEPLOY_WORD".into(), "walnut".into());
        machine.settings.wrapper = Some(r#"env "TOLD=$SANDBOX_NETWORK $SANDBOX_WRITE""#.to_owned());
        let printed = machine.script(r#"echo "$DEPLOY_WORD$TOLD""#);
        assert!(printed.starts_with("0 /") && printed.contains("/tree:"), "{printed}");
    });
}

#[test]
#[ignore = "needs /usr/bin/python3"]
fn a_python_project_that_is_installed_from_the_work_tree_runs_from_the_copy() {
    on_every_machine(|machine| {
        let mut make = Command::new("/usr/bin/python3");
        assert!(
            make.args(["-m", "venv", "--without-pip"]).arg(machine.work_tree.join(".venv")).status().unwrap().success()
        );
        let version = fs::read_dir(machine.work_tree.join(".venv/lib")).unwrap().next().unwrap().unwrap();
        let packages = version.path().join("site-packages");
        let root = machine.work_tree.display().to_string();
        for path in ["a/by_path.py", "b/by_finder.py", "c/python/by_snapshot.py", "c/src/other.py"] {
            machine.track(path, "print('under test')", "print('work tree')");
        }

        write(&packages.join("path.pth"), &format!("{root}/a\nimport __editable___b_finder\n"));
        let finder = format!(
            "import sys, importlib.util as util\nMAPPING = {{'by_finder': '{root}/b/by_finder'}}\n\
             class Finder:\n  def find_spec(name, *_):\n    \
             return util.spec_from_file_location(name, MAPPING[name] + '.py') if name in MAPPING else None\n\
             sys.meta_path.append(Finder)\n"
        );
        write(&packages.join("__editable___b_finder.py"), &finder);
        write(&packages.join("by_snapshot.py"), "print('snapshot')");
        write(&packages.join("c-1.dist-info/RECORD"), "by_snapshot.py,,\n");
        write(
            &packages.join("c-1.dist-info/direct_url.json"),
            &format!(r#"{{"dir_info": {{}}, "url": "file://{root}/c"}}"#),
        );
        assert_eq!(machine.script("python -c 'import by_path, by_finder, by_snapshot'"), "under test\n".repeat(3));
    });
}
