//! Hides secrets in output that is shown while it is still being written.

use std::io::{self, Write};

use memchr::memmem;

use crate::hide::{replace, spans};
use crate::repeats::Repeats;
use crate::{Numbering, Syntax};

/// A buffer that grows past this size is written out even if its line or its private key has not ended.
const MAX_BUFFERED_BYTES: usize = 256 << 10;
/// How much of the previous line is kept, since a secret's name may be on the line above its value.
const MAX_CONTEXT_BYTES: usize = 256;

/// A writer that forwards text line by line, with secrets hidden. An unfinished last line is written on drop.
pub struct HidingWriter<W: Write> {
    sink: W,
    /// The end of the last line that was written.
    context: String,
    buffer: Vec<u8>,
    repeats: Repeats,
}

impl<W: Write> HidingWriter<W> {
    pub fn new(sink: W) -> Self {
        Self { sink, context: String::new(), buffer: Vec::new(), repeats: Repeats::default() }
    }

    /// Returns how many buffered bytes can be checked for secrets without seeing what follows.
    fn ready_len(&self) -> usize {
        if self.buffer.len() > MAX_BUFFERED_BYTES {
            // Avoid cutting a word in two, unless the word fills most of the buffer.
            let last_space = self.buffer.iter().rposition(u8::is_ascii_whitespace);
            return last_space.filter(|at| *at > MAX_BUFFERED_BYTES / 2).map_or(self.buffer.len(), |at| at + 1);
        }
        let complete = &self.buffer[..unfinished_key_start(&self.buffer).unwrap_or(self.buffer.len())];
        memchr::memrchr2(b'\n', b'\r', complete).map_or(0, |at| at + 1)
    }

    /// Takes the first `count` bytes from the buffer, and writes them with their secrets hidden.
    fn write_out(&mut self, count: usize) -> io::Result<()> {
        if count == 0 {
            return Ok(());
        }
        let bytes: Vec<u8> = self.buffer.drain(..count).collect();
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

/// Finds the start of a private key whose footer has not arrived yet. A key's lines are only recognised together.
fn unfinished_key_start(bytes: &[u8]) -> Option<usize> {
    /// This is more than the longest key in use.
    const MAX_KEY_BYTES: usize = 16 << 10;
    let start = memmem::rfind(bytes, b"-----BEGIN ")?;
    let rest = &bytes[start..];
    let header = rest.split(|byte| *byte == b'\n').next()?;
    let is_open = memmem::find(header, b"PRIVATE KEY").is_some() && memmem::find(rest, b"-----END ").is_none();
    (is_open && rest.len() < MAX_KEY_BYTES).then_some(start)
}

impl<W: Write> Write for HidingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() > MAX_BUFFERED_BYTES || memchr::memchr2(b'\n', b'\r', bytes).is_some() {
            self.write_out(self.ready_len())?;
        }
        Ok(bytes.len())
    }

    /// Keeps an unfinished line in the buffer, because it may end in the first half of a secret.
    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl<W: Write> Drop for HidingWriter<W> {
    fn drop(&mut self) {
        // `drop` cannot report an error, such as a closed pipe.
        let _ = self.write_out(self.buffer.len()).and_then(|()| self.sink.flush());
    }
}
