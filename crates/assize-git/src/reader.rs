//! Reads objects from one long-lived `git cat-file --batch` process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use assize_system::Child;

use crate::command::{Git, fields, summarize_stderr};
use crate::{GitError, ObjectId};

const KEPT_STDERR_BYTES: u64 = 16 << 10;
const STDERR_TIMEOUT: Duration = Duration::from_secs(1);
/// This is less than the time that git takes to fill a pipe.
const READ_DELAY: Duration = Duration::from_micros(100);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Blob,
    Tree,
    Commit,
    Tag,
}

/// The line that git prints before an object. The object's content must be read or skipped before the next header.
pub(crate) struct Header {
    pub id: ObjectId,
    pub kind: Kind,
    pub size: u64,
}

pub(crate) struct Reader {
    child: Child,
    stdout: BufReader<Pipe>,
    stderr: Receiver<Vec<u8>>,
}

/// Git's stdout. Git writes twice for each blob, and waking a blocked reader for each write costs more than the blob.
struct Pipe {
    stdout: ChildStdout,
    /// Whether to sleep after a small read, so that more output collects in the pipe.
    delays_reads: bool,
    last_read_was_small: bool,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.delays_reads && self.last_read_was_small {
            std::thread::sleep(READ_DELAY);
        }
        let count = self.stdout.read(buffer)?;
        self.last_read_was_small = count < buffer.len() / 8;
        Ok(count)
    }
}

impl Reader {
    pub fn start(git: &Git) -> Result<Self, GitError> {
        Self::start_with(git, &["--batch"])
    }

    /// Starts a reader and requests all of `lines` at once, so that git need not flush after each object.
    pub fn for_all(git: &Git, lines: String) -> Result<Self, GitError> {
        let mut reader = Self::start_with(git, &["--batch", "--buffer"])?;
        reader.stdout.get_mut().delays_reads = true;
        let mut stdin = reader.child.stdin.take().ok_or_else(|| GitError::garbled("cat-file"))?;
        // A write error is ignored. If git stops reading, its output stops too, and reading that reports the failure.
        std::thread::Builder::new().spawn(move || stdin.write_all(lines.as_bytes())).map_err(GitError::Unavailable)?;
        Ok(reader)
    }

    fn start_with(git: &Git, arguments: &[&str]) -> Result<Self, GitError> {
        let mut command = git.call("cat-file", arguments).command;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = assize_system::spawn(command, git.deadline).map_err(GitError::Unavailable)?;
        let (stdout, mut pipe) =
            child.stdout.take().zip(child.stderr.take()).ok_or_else(|| GitError::garbled("cat-file"))?;
        let (sender, stderr) = mpsc::channel();
        // Stderr is read to its end, so that git never blocks on it.
        let drain = move || {
            let mut kept = Vec::new();
            let _ = pipe.by_ref().take(KEPT_STDERR_BYTES).read_to_end(&mut kept);
            let _ = sender.send(kept);
            let _ = io::copy(&mut pipe, &mut io::sink());
        };
        std::thread::Builder::new().spawn(drain).map_err(GitError::Unavailable)?;
        let stdout = Pipe { stdout, delays_reads: false, last_read_was_small: false };
        Ok(Self { child, stdout: BufReader::with_capacity(64 << 10, stdout), stderr })
    }

    /// Requests objects. `lines` has one name on each line.
    pub fn request(&mut self, lines: &str) -> Result<(), GitError> {
        let sent = self.child.stdin.as_mut().is_some_and(|stdin| stdin.write_all(lines.as_bytes()).is_ok());
        if sent { Ok(()) } else { Err(self.kill_and_explain()) }
    }

    /// Reads the next header. Returns `None` if the requested name matches no object, or several.
    pub fn header(&mut self) -> Result<Option<Header>, GitError> {
        let mut line = Vec::new();
        if self.stdout.read_until(b'\n', &mut line).is_err() || line.pop() != Some(b'\n') {
            return Err(self.kill_and_explain());
        }
        if [&b" missing"[..], b" ambiguous", b" submodule"].iter().any(|end| line.ends_with(end)) {
            return Ok(None);
        }
        parse_header(&line).map(Some).ok_or_else(|| self.kill_and_explain())
    }

    pub fn content(&mut self, header: &Header) -> Result<Vec<u8>, GitError> {
        let mut content = Vec::with_capacity(header.size.min(64 << 20) as usize);
        let read = self.stdout.by_ref().take(header.size).read_to_end(&mut content);
        self.finish(read.is_ok_and(|count| count as u64 == header.size)).map(|()| content)
    }

    pub fn skip(&mut self, header: &Header) -> Result<(), GitError> {
        let read = io::copy(&mut self.stdout.by_ref().take(header.size), &mut io::sink());
        self.finish(read.is_ok_and(|count| count == header.size))
    }

    /// Reads the line break that follows an object's content.
    fn finish(&mut self, is_complete: bool) -> Result<(), GitError> {
        let mut end = [0];
        if is_complete && self.stdout.read_exact(&mut end).is_ok() && end == *b"\n" {
            Ok(())
        } else {
            Err(self.kill_and_explain())
        }
    }

    /// Stops git after a failed read or write, and returns the error that best explains the failure.
    fn kill_and_explain(&mut self) -> GitError {
        if self.child.timed_out() {
            return GitError::TimedOut;
        }
        self.child.kill();
        let message = self.stderr.recv_timeout(STDERR_TIMEOUT).ok().and_then(|stderr| summarize_stderr(&stderr));
        message.map_or_else(|| GitError::garbled("cat-file"), |cause| GitError::failed("cat-file", cause))
    }
}

fn parse_header(line: &[u8]) -> Option<Header> {
    let mut words = fields(line, b' ');
    let id = ObjectId::from_hex(words.next()?)?;
    let kind = match words.next()? {
        b"blob" => Kind::Blob,
        b"tree" => Kind::Tree,
        b"commit" => Kind::Commit,
        b"tag" => Kind::Tag,
        _ => return None,
    };
    Some(Header { id, kind, size: str::from_utf8(words.next()?).ok()?.parse().ok()? })
}

#[cfg(test)]
mod fuzz {
    #[test]
    fn a_header_states_only_what_its_line_holds() {
        let short = "1a".repeat(20);
        let long = "2b".repeat(32);
        let seeds = [format!("{short} blob 12"), format!("{long} commit 0"), format!("{short} tree 4294967296")];
        assize_fuzz::run("git batch header", &seeds, |line| {
            let Some(header) = super::parse_header(line) else { return false };
            let line = assize_core::text::decode(line).to_lowercase();
            let words: Vec<_> = line.split(' ').filter(|word| !word.is_empty()).collect();
            assert_eq!((words[0], words[2].parse()), (&*header.id.to_string(), Ok(header.size)));
            true
        });
    }
}
