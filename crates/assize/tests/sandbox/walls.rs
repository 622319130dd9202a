//! What a command cannot read, write or reach.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::{Command, Stdio};

use assize_sandbox::Limits;

use crate::machine::{limits, on_every_machine, write};

const SECRET: &str = "walnut-ferry";

#[test]
fn nothing_private_can_be_read() {
    on_every_machine(|machine| {
        let private = [
            ".aws/credentials",
            ".cargo/credentials.toml",
            ".local/share/token",
            "project/.env",
            "project/.venv/pip.conf",
            "project/app",
        ];
        for path in private {
            write(&machine.home.join(path), SECRET);
        }
        write(&machine.work_tree.join(".venv/pyvenv.cfg"), "");
        machine.track("app", "under test\n", SECRET);
        for folder in [".cargo/bin", ".local/bin", "project/bin", ""] {
            let folder = machine.home.join(folder);
            fs::create_dir_all(&folder).unwrap();
            machine.add_to_path(&folder);
        }
        // The change could have added this link.
        symlink(machine.home.join(".aws/credentials"), machine.work_tree.join("bin/tool")).unwrap();
        machine.settings.environment.insert("DEPLOY_WORD".into(), SECRET.into());

        let files = private.join(" ");
        let printed =
            machine.script(&format!(r#"cat app; env; for file in {files}; do cat "$1/$file" "$HOME/$file"; done"#));
        assert!(printed.starts_with("under test") && !printed.contains(SECRET), "{printed}");
    });
}

#[test]
fn a_work_tree_inside_a_readable_folder_stays_hidden() {
    on_every_machine(|machine| {
        write(&machine.work_tree.join(".env"), SECRET);
        write(&machine.home.join("beside"), "readable");
        machine.settings.readable.push(machine.home.clone());
        assert_eq!(machine.script(r#"cat "$1/beside" "$2/.env""#), "readable");
    });
}

#[test]
fn nothing_outside_can_be_altered() {
    on_every_machine(|machine| {
        let file = machine.work_tree.join("vendor/package/file");
        write(&file, "as it was");
        let state =
            || fs::metadata(&file).map(|file| (file.mode(), file.len(), file.mtime_nsec(), file.ctime_nsec())).unwrap();
        let before = state();
        let script = r#"file=vendor/package/file
            probe alter $file
            echo more >> $file; chmod 0 $file; touch -d 2001-01-01 $file; chown 1 $file; rm -f $file
            ln $file hard && echo linked
            echo new > "$2/escaped"; echo new > "$1/escaped"; echo new > ../escaped && echo beside"#;
        assert_eq!(machine.script(script), "opened\n");
        assert_eq!(state(), before);
        assert!(!machine.work_tree.join("escaped").exists() && !machine.home.join("escaped").exists());
    });
}

#[test]
fn its_own_files_and_processes_are_free() {
    on_every_machine(|machine| {
        let script = r#"set -e
            echo 'echo ran' > script; chmod +x script; ./script
            touch -d 2001-02-03 script; cp -p script "$TMPDIR/copy"; date -r "$TMPDIR/copy" +%F; stat -c %a "$TMPDIR/copy" | cut -c1
            mkdir "$HOME/a"; mv script "$HOME/a"; chmod 0 "$HOME/a"
            sleep 600 & probe renice $!; kill $!; wait $! || echo killed"#;
        assert_eq!(machine.script(script), "ran\n2001-02-03\n7\nreniced\nkilled\n");
    });
}

#[test]
fn the_network_is_closed_unless_it_is_asked_for() {
    on_every_machine(|machine| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let datagrams = UdpSocket::bind("127.0.0.1:0").unwrap();
        datagrams.set_nonblocking(true).unwrap();
        let [tcp, udp] = [server.local_addr(), datagrams.local_addr()].map(|address| address.unwrap().port());

        assert_eq!(machine.script(&format!("probe port {tcp}; probe port {udp}")), "");
        let beside_the_server = machine.script(&format!("probe shared-port {tcp}"));
        assert_eq!(beside_the_server, if machine.has_namespaces { "listening\n" } else { "" });
        assert!(datagrams.recv(&mut [0]).is_err());
        let open = Limits { network: true, ..limits() };
        assert!(machine.try_script(&format!("probe port {tcp}"), open).unwrap().starts_with("connected\n"));
    });
}

#[test]
fn a_command_reaches_its_own_servers() {
    on_every_machine(|machine| {
        for action in ["own-server 127.0.0.1", "own-server 0.0.0.0"] {
            assert_eq!(machine.script(&format!("probe {action}")).starts_with("connected\n"), machine.has_loopback);
        }
        if machine.has_loopback {
            assert_eq!(machine.script("probe own-socket-file here"), "connected\n");
        }
    });
}

#[test]
fn a_command_with_namespaces_has_terminals() {
    on_every_machine(|machine| assert_eq!(machine.script("probe terminal -") == "opened\n", machine.has_namespaces));
}

#[test]
fn a_socket_file_is_out_of_reach_even_with_the_network() {
    on_every_machine(|machine| {
        let _stream = UnixListener::bind(machine.home.join("stream")).unwrap();
        let _datagrams = UnixDatagram::bind(machine.home.join("datagrams")).unwrap();
        let script = r#"probe socket-file "$1/stream"; probe socket-file "$1/datagrams"
            ln -s "$1/stream" link; probe socket-file link; echo done"#;
        for network in [false, true] {
            assert_eq!(machine.try_script(script, Limits { network, ..limits() }).unwrap(), "done\n");
        }
    });
}

#[test]
fn another_process_can_be_neither_read_nor_signalled() {
    on_every_machine(|machine| {
        let mut other = Command::new("/bin/cat").env("DEPLOY_WORD", SECRET).stdin(Stdio::piped()).spawn().unwrap();
        let pid = other.id();
        let script = format!(
            "cat /proc/{pid}/environ /proc/{pid}/maps; kill -9 {pid}; probe renice {pid}; kill -9 $PPID; echo done"
        );
        assert_eq!(machine.script(&script), "done\n");
        // Waiting closes its stdin, and so lets it end by itself.
        assert!(other.wait().unwrap().success());
    });
}
