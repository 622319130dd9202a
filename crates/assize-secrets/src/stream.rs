//! Hiding secrets in output that is shown while it is still being written.

use std::io::{self, Write};

use memchr::memmem;

use crate::hide::{replace, spans};
use crate::repeats::Repeats;
use crate::{Numbering, Syntax};

/// More than this is passed on even if its line or its key has not ended.
const MAX_HELD_BYTES: usize = 256 << 10;
/// The most of the last line that is kept, since a name may stand one line above its value.
const MAX_CONTEXT_BYTES: usize = 256;

/// Passes text on line by line, without its secrets. The last line, if it has no end, is passed on when this is dropped.
pub struct HidingWriter<W: Write> {
    sink: W,
    /// The last line that was passed on.
    context: String,
    held: Vec<u8>,
    repeats: Repeats,
}

impl<W: Write> HidingWriter<W> {
    pub fn new(sink: W) -> Self {
        Self { sink, context: String::new(), held: Vec::new(), repeats: Repeats::default() }
    }

    /// How many of the held bytes can be judged without seeing what follows.
    fn ready(&self) -> usize {
        if self.held.len() > MAX_HELD_BYTES {
            // A word is not cut in two, unless it is most of what is held.
            let last_space = self.held.iter().rposition(u8::is_ascii_whitespace);
            return last_space.filter(|at| *at > MAX_HELD_BYTES / 2).map_or(self.held.len(), |at| at + 1);
        }
        let complete = &self.held[..open_key_start(&self.held).unwrap_or(self.held.len())];
        memchr::memrchr2(b'\n', b'\r', complete).map_or(0, |at| at + 1)
    }

    fn pass_on(&mut self, count: usize) -> io::Result<()> {
        if count == 0 {
            return Ok(());
        }
        let bytes: Vec<u8> = self.held.drain(..count).collect();
        let start = self.context.len();
        let text = std::mem::take(&mut self.context) + &String::from_utf8_lossy(&bytes);
        let new_spans: Vec<_> = spans(&text, Syntax::Prose, &mut self.repeats)
            .into_iter()
            .filter(|span| span.end > start)
            .map(|span| span.start.saturating_sub(start)..span.end - start)
            .collect();

        let last_line = text.trim_end_matches(['\r', '\n']).rfind('\n').map_or(0, |at| at + 1);
        let kept_from = text.ceil_char_boundary(last_line.max(text.len().saturating_sub(MAX_CONTEXT_BYTES)));
        self.context = text[kept_from..].to_owned();

        if new_spans.is_empty() {
            self.sink.write_all(&bytes)
        } else {
            self.sink.write_all(replace(&text[start..], &new_spans, &Numbering::default()).as_bytes())
        }
    }
}

/// Where a private key begins whose end has not come yet. Its lines are recognised only together.
fn open_key_start(bytes: &[u8]) -> Option<usize> {
    /// More than the longest key in use.
    const MAX_KEY_BYTES: usize = 16 << 10;
    let start = memmem::rfind(bytes, b"-----BEGIN ")?;
    let rest = &bytes[start..];
    let header = rest.split(|byte| *byte == b'\n').next()?;
    let is_open = memmem::find(header, b"PRIVATE KEY").is_some() && memmem::find(rest, b"-----END ").is_none();
    (is_open && rest.len() < MAX_KEY_BYTES).then_some(start)
}

impl<W: Write> Write for HidingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        if self.held.len() > MAX_HELD_BYTES || memchr::memchr2(b'\n', b'\r', bytes).is_some() {
            self.pass_on(self.ready())?;
        }
        Ok(bytes.len())
    }

    /// An unfinished line stays held: it may end in the first half of a secret.
    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl<W: Write> Drop for HidingWriter<W> {
    fn drop(&mut self) {
        // There is nobody to tell if the reader has gone.
        let _ = self.pass_on(self.held.len()).and_then(|()| self.sink.flush());
    }
}
