//! Lets a command reach its own servers and no others, where neither a namespace nor Landlock sees to that.
//!
//! The filter then allows only stream sockets, which reach nothing until they `listen` or `connect`. The supervisor makes
//! those two calls itself, since the caller could swap the socket or the address after a check.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::os::fd::OwnedFd;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::fstat;
use rustix::io::Errno;
use rustix::net::{Shutdown, SocketAddrUnix, connect, getsockname, listen, shutdown};

use super::caller::Caller;
use super::raw::{self, Answer};

/// The state of a listening socket in `/proc/net/tcp`.
const LISTENING: &str = "0A";

pub(super) struct Sockets {
    /// In a namespace, only a socket file can lead outside.
    has_own_network: bool,
    /// The inodes of the command's TCP sockets.
    own: Mutex<HashSet<u64>>,
}

impl Sockets {
    pub fn new(has_own_network: bool) -> Self {
        Self { has_own_network, own: Mutex::default() }
    }

    pub fn listen(&self, socket: &OwnedFd, backlog: i32) -> Result<Answer, Errno> {
        if self.has_own_network {
            listen(socket, backlog)?;
            return Ok(Answer::Done);
        }
        match SocketAddrUnix::try_from(getsockname(socket)?) {
            // Landlock has let the command make this file.
            Ok(address) if address.path_bytes().is_some() => listen(socket, backlog)?,
            // The abstract names are the whole machine's.
            Ok(_) => return Err(Errno::PERM),
            Err(_) => self.listen_on_loopback(socket, backlog)?,
        }
        Ok(Answer::Done)
    }

    /// A command that listened at `::1` on the port of a local model could get the requests that are meant for that.
    fn listen_on_loopback(&self, socket: &OwnedFd, backlog: i32) -> Result<(), Errno> {
        let check_port = || {
            let port = SocketAddr::try_from(getsockname(socket)?)?.port();
            let listeners = listeners_on(port).map_err(|_| Errno::PERM)?;
            if self.are_own(&listeners) { Ok(()) } else { Err(Errno::ADDRINUSE) }
        };
        self.keep_on_loopback(socket)?;
        check_port()?;
        listen(socket, backlog)?;
        // Only now is the port fixed.
        if let Err(error) = check_port() {
            shutdown(socket, Shutdown::Both)?;
            return Err(error);
        }
        Ok(())
    }

    /// `pointer` and `length` locate the address in the caller's memory.
    pub fn connect(&self, caller: &Caller<'_>, socket: &OwnedFd, pointer: u64, length: u32) -> Result<Answer, Errno> {
        let mut space = [0; size_of::<libc::sockaddr_storage>()];
        let address = space.get_mut(..length as usize).ok_or(Errno::INVAL)?;
        caller.read(pointer, address)?;

        if let Some(path) = socket_file(address) {
            let file = caller.open(libc::AT_FDCWD, path, 0)?;
            connect(socket, &SocketAddrUnix::new(caller.if_writable(&file)?)?)?;
            return Ok(Answer::Done);
        }
        if !self.has_own_network {
            let port = loopback_port(address).ok_or(Errno::NETUNREACH)?;
            let listeners = listeners_on(port).map_err(|_| Errno::PERM)?;
            if listeners.is_empty() || !self.are_own(&listeners) {
                return Err(Errno::CONNREFUSED);
            }
            self.keep_on_loopback(socket)?;
        }
        raw::connect(socket, address)?;
        Ok(Answer::Done)
    }

    /// Then no other machine can reach the socket, whatever its address. Without a capability, that cannot be undone.
    fn keep_on_loopback(&self, socket: &OwnedFd) -> Result<(), Errno> {
        let inode = fstat(socket)?.st_ino;
        let mut own = self.own();
        if !own.contains(&inode) {
            raw::bind_to_loopback_device(socket)?;
            own.insert(inode);
        }
        Ok(())
    }

    fn are_own(&self, inodes: &[u64]) -> bool {
        let own = self.own();
        inodes.iter().all(|inode| own.contains(inode))
    }

    fn own(&self) -> MutexGuard<'_, HashSet<u64>> {
        self.own.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Splits a `sockaddr` into its family and the rest.
fn split_family(address: &[u8]) -> Option<(i32, &[u8])> {
    let (family, rest) = address.split_first_chunk()?;
    Some((u16::from_ne_bytes(*family).into(), rest))
}

/// The path in a `sockaddr_un`. An abstract name starts with a zero, and is no path.
fn socket_file(address: &[u8]) -> Option<Vec<u8>> {
    let (family, rest) = split_family(address)?;
    let path: Vec<u8> = rest.iter().copied().take_while(|byte| *byte != 0).collect();
    if family == libc::AF_UNIX && !path.is_empty() { Some(path) } else { None }
}

/// The port in a `sockaddr_in` or `sockaddr_in6` that leads to loopback.
fn loopback_port(address: &[u8]) -> Option<u16> {
    let (family, rest) = split_family(address)?;
    let (port, rest) = rest.split_first_chunk()?;
    let host = match family {
        libc::AF_INET => IpAddr::from(*rest.first_chunk::<4>()?),
        // Four bytes of flow label come first.
        libc::AF_INET6 => IpAddr::from(*rest.get(4..)?.first_chunk::<16>()?).to_canonical(),
        _ => return None,
    };
    if host.is_loopback() || host.is_unspecified() { Some(u16::from_be_bytes(*port)) } else { None }
}

/// The inodes of all of the machine's TCP sockets that listen on `port`, at any address.
fn listeners_on(port: u16) -> io::Result<Vec<u64>> {
    let port = format!(":{port:04X}");
    let mut inodes = Vec::new();
    for table in ["/proc/net/tcp", "/proc/net/tcp6"] {
        let table = match File::open(table) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            table => BufReader::new(table?),
        };
        for row in table.lines().skip(1) {
            let row = row?;
            let columns: Vec<&str> = row.split_whitespace().collect();
            // The listeners come first, and a busy machine has thousands of other rows.
            let [_, address, _, LISTENING, _, _, _, _, _, inode, ..] = columns[..] else { break };
            if address.ends_with(&port) {
                inodes.push(inode.parse().map_err(io::Error::other)?);
            }
        }
    }
    Ok(inodes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_on_loopback_has_a_port() {
        let port_at = |host: &str| {
            let (family, host) = match host.parse().unwrap() {
                IpAddr::V4(host) => (libc::AF_INET, host.octets().to_vec()),
                IpAddr::V6(host) => (libc::AF_INET6, [&[0; 4], &host.octets()[..]].concat()),
            };
            loopback_port(&[&(family as u16).to_ne_bytes(), &8080_u16.to_be_bytes(), &host[..]].concat())
        };
        for host in ["127.0.0.1", "0.0.0.0", "::1", "::", "::ffff:127.0.0.1"] {
            assert_eq!(port_at(host), Some(8080), "{host}");
        }
        for host in ["192.0.2.1", "2001:db8::1", "::ffff:192.0.2.1"] {
            assert_eq!(port_at(host), None, "{host}");
        }
        assert_eq!(loopback_port(&[2]), None);
    }
}
