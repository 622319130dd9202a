//! The parts of the operating system that programs need.

use std::fs;
use std::path::{Path, PathBuf};

use super::paths::entries;

/// The folders of installed software.
const PROGRAM_FOLDERS: [&str; 9] =
    ["/bin", "/sbin", "/usr", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store", "/snap"];

/// Other applications are deployed there.
const APPLICATION_FOLDERS: [&str; 2] = ["/usr/src", "/usr/local/src"];
const NPM_SETTINGS: [&str; 2] = ["/usr/etc/npmrc", "/usr/local/etc/npmrc"];

/// Runtimes read these to learn how many cores and how much memory they have.
const MACHINE_FACTS: [&str; 4] = ["/proc", "/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm"];

/// `/etc` also holds keys and tokens, so only these are readable. A name that ends in `*` is a prefix.
const IN_ETC: &str = "alternatives crypto-policies debian_version fonts gai.conf group host.conf hosts java* ld.so.* \
    ld-musl* locale.alias localtime lsb-release mime.types networks nsswitch.conf os-release passwd perl php* \
    pki/ca-trust pki/tls/certs pki/tls/openssl.cnf protocols python* resolv.conf services ssl/cert.pem ssl/certs \
    ssl/openssl.cnf terminfo timezone ca-certificates";

pub(super) fn paths() -> Vec<PathBuf> {
    let etc = Path::new("/etc");
    let mut paths: Vec<PathBuf> = PROGRAM_FOLDERS.iter().chain(&MACHINE_FACTS).map(PathBuf::from).collect();
    let all_in_etc: Vec<PathBuf> = entries(etc).collect();
    for name in IN_ETC.split_whitespace() {
        match name.strip_suffix('*') {
            Some(prefix) => {
                let has_prefix =
                    |path: &&PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix));
                paths.extend(all_in_etc.iter().filter(has_prefix).cloned());
            }
            None => paths.push(etc.join(name)),
        }
    }
    paths
}

/// What is in the [`paths`] and must stay unreadable.
pub(super) fn private_paths() -> Vec<PathBuf> {
    // Yarn stops at settings that it cannot read, so harmless ones stay.
    let is_harmless = |file: &&str| fs::read_to_string(file).is_ok_and(|settings| !may_hold_login(&settings));
    let with_logins = NPM_SETTINGS.into_iter().filter(|file| !is_harmless(file));
    with_logins.chain(APPLICATION_FOLDERS).map(PathBuf::from).collect()
}

/// An `@` may follow the password in an address.
fn may_hold_login(npm_settings: &str) -> bool {
    let settings = npm_settings.to_lowercase();
    ["auth", "key", "password", "token", "@"].iter().any(|mark| settings.contains(mark))
}

pub(super) fn has_program(path: &Path) -> bool {
    PROGRAM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_of_npm_are_private_only_with_a_login() {
        assert!(!may_hold_login("prefix=/usr\nfund=false\nregistry=https://example.test/\n"));
        assert!(may_hold_login("//example.test/:_authToken=plum\n"));
        assert!(may_hold_login("registry=https://me:plum@example.test/\n"));
    }
}
