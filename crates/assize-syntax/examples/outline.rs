//! Prints the outline of each file named on the command line, with the time it took.

use std::io::{Result, Write};

fn main() -> Result<()> {
    let mut out = std::io::stdout().lock();
    for path in std::env::args().skip(1) {
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let started = std::time::Instant::now();
        let outline = assize_syntax::outline(&path, &text);
        writeln!(out, "{path} parsed={} calls={} {:?}", outline.parsed, outline.calls.len(), started.elapsed())?;
        for found in outline.definitions {
            let lines = [found.start_line, found.name_line, found.signature_end_line, found.end_line];
            writeln!(out, "  {lines:?} {} {}: {}", found.kind.name(), found.name, found.signature)?;
        }
    }
    Ok(())
}
