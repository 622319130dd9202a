//! Long base64, which costs many tokens and tells a model nothing, as a short placeholder.

use std::borrow::Cow;
use std::ops::Range;

use assize_core::short_hash;
use assize_core::text::Lines;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

const OPENING: &str = "[base64 left out:";
const MIN_LETTERS: usize = 512;
/// A model can read encoded text, which may be a script. So that stays, up to this length.
const MIN_LETTERS_OF_TEXT: usize = 8000;
/// Wrapped base64 has lines of one length, and no shorter than this.
const MIN_WIDTH: usize = 60;
/// How much is decoded to tell what it is.
const SNIFFED_LETTERS: usize = 4096;

/// The lines with these `numbers`, each with what a model is shown in its place, if that differs.
///
/// Wrapped base64 is one placeholder, under the number of its first line.
pub fn rows(lines: &Lines, numbers: Range<u32>) -> impl Iterator<Item = (u32, Option<String>)> {
    let (mut next, mut plain_until) = (numbers.start, numbers.start);
    std::iter::from_fn(move || {
        let number = Some(next).filter(|next| *next < numbers.end)?;
        next += 1;
        if let Some(first) = (number >= plain_until).then(|| Row::read(lines.line(number))).flatten() {
            let block =
                (number..numbers.end).map_while(|line| Row::read(lines.line(line)).filter(|row| row.is_like(&first)));
            let letters: String = block.map(|row| row.letters).collect();
            plain_until = number + (letters.len() / first.letters.len()) as u32;
            if let Some(what) = describe(&letters) {
                next = plain_until;
                return Some((
                    number,
                    Some(format!("{}{OPENING} {what}, to line {}]{}", first.before, next - 1, first.after)),
                ));
            }
        }
        Some((number, shorten(lines.line(number))))
    })
}

/// `quote` with a gap where it copies a placeholder.
pub fn with_gaps(quote: &str) -> Cow<'_, str> {
    let mut pieces = quote.split(OPENING);
    let first = pieces.next().unwrap_or_default();
    pieces.fold(first.into(), |text, piece| {
        format!("{text}…{}", piece.split_once(']').map_or("", |(_, rest)| rest)).into()
    })
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

/// A line of wrapped base64: its letters, and the marks of a string around them.
struct Row<'l> {
    before: &'l str,
    letters: &'l str,
    after: &'l str,
}

impl<'l> Row<'l> {
    fn read(line: &'l str) -> Option<Self> {
        let text = Some(line.trim_start()).filter(|text| (MIN_WIDTH..MIN_LETTERS).contains(&text.len()))?;
        let opening = ["\"", "'", "b\"", "b'"].into_iter().find(|mark| text.starts_with(mark)).unwrap_or_default();
        let rest = &text[opening.len()..];
        let (letters, after) = rest.split_at(rest.bytes().take_while(|byte| is_letter(*byte)).count());
        // A row that opened or closed a string could turn the lines around it into code.
        let closed = after.trim_start_matches("\\n").strip_prefix(opening.trim_start_matches('b'))?;
        let is_framed = closed.chars().all(|mark| " ,+\\".contains(mark));
        // A path, which a shell would run, has the same letters.
        let is_path =
            letters.contains('/') && letters.bytes().filter(u8::is_ascii_uppercase).count() < letters.len() / 8;
        let before = &line[..line.len() - rest.len()];
        (is_framed && letters.len() >= MIN_WIDTH && !is_path).then_some(Self { before, letters, after })
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.before, self.letters.len(), self.after) == (other.before, other.letters.len(), other.after)
    }
}

/// The line with a placeholder for each long run of base64, if it has any.
fn shorten(line: &str) -> Option<String> {
    let (mut short, mut copied, mut start) = (String::new(), 0, 0);
    while start + MIN_LETTERS <= line.len() {
        let end = start + run_length(&line.as_bytes()[start..]);
        if let Some(what) = line.get(start..end).filter(|run| run.len() >= MIN_LETTERS).and_then(describe_run) {
            short.push_str(&format!("{}{OPENING} {what}]", &line[copied..start]));
            copied = end;
        }
        start = end + 1;
    }
    (copied > 0).then(|| short + &line[copied..])
}

/// Inside a JSON string, base64 may have escaped line ends and slashes.
fn run_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match bytes[length..] {
            [b'\\', b'n' | b'/', ..] => 2,
            [byte, ..] if is_letter(byte) => 1,
            _ => return length,
        };
    }
}

fn describe_run(run: &str) -> Option<String> {
    let run = run.replace("\\/", "/");
    let rows: Vec<&str> = run.split("\\n").filter(|row| !row.is_empty()).collect();
    let (last, full) = rows.split_last()?;
    let is_wrapped = full.iter().all(|row| row.len() == full[0].len() && row.len() >= last.len().max(MIN_WIDTH));
    describe(&rows.concat()).filter(|_| is_wrapped)
}

/// What `letters` encode, if they are base64 that is worth leaving out.
fn describe(letters: &str) -> Option<String> {
    let sniffed = letters.get(..letters.len().min(SNIFFED_LETTERS) / 4 * 4).filter(|_| letters.len() >= MIN_LETTERS)?;
    let decoded = STANDARD_NO_PAD.decode(sniffed).ok()?;
    let share = |is_wanted: fn(&u8) -> bool| letters.bytes().filter(is_wanted).count() * 100 / letters.len();
    // Names joined by `+`, paths and hexadecimal numbers use the same letters, but not in these shares.
    let is_mixed =
        share(u8::is_ascii_uppercase) >= 25 && share(u8::is_ascii_lowercase) >= 15 && share(u8::is_ascii_digit) >= 3;
    let is_text = decoded.utf8_chunks().next().is_some_and(|chunk| chunk.valid().len() + 4 > decoded.len());
    let kind = match infer::get(&decoded) {
        _ if is_text => (is_mixed && letters.len() >= MIN_LETTERS_OF_TEXT).then_some("text")?,
        Some(kind) if is_mixed || kind.matcher_type() == infer::MatcherType::Image => kind.mime_type(),
        _ => is_mixed.then_some("binary data")?,
    };
    Some(format!("{kind}, {} bytes, hash {}", letters.len() / 4 * 3, &short_hash(letters)[..8]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(bytes: u32) -> String {
        STANDARD_NO_PAD.encode((0..bytes).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect::<Vec<u8>>())
    }

    fn shown(text: &str) -> Vec<String> {
        let lines = Lines::new(text.to_owned());
        let row = |(number, short): (u32, Option<String>)| short.unwrap_or_else(|| lines.line(number).to_owned());
        let hash = regex::Regex::new(", hash [0-9a-f]{8}").unwrap();
        rows(&lines, 1..lines.count() + 1).map(|found| hash.replace_all(&row(found), "").into_owned()).collect()
    }

    #[test]
    fn what_stands_around_base64_stays() {
        let line = format!("run(é, \"{}\"); stop('{}')", noise(3000), noise(600));
        let short =
            "run(é, \"[base64 left out: binary data, 3000 bytes]\"); stop('[base64 left out: binary data, 600 bytes]')";
        assert_eq!(shown(&line), [short]);
        assert_eq!(with_gaps(short), "run(é, \"…\"); stop('…')");
    }

    #[test]
    fn wrapped_base64_is_one_row_and_code_inside_it_stays() {
        let rows: Vec<String> =
            noise(5700).as_bytes().chunks(76).map(|row| String::from_utf8_lossy(row).into()).collect();
        let block = format!("  \"{}\\n\",\n", rows.join("\\n\",\n  \""));
        let placeholder = |end| format!("  \"[base64 left out: binary data, 5700 bytes, to line {end}]\\n\",");
        assert_eq!(shown(&format!("{block}wipe()\n{block}")), [placeholder(100), "wipe()".into(), placeholder(201)]);
        assert_eq!(shown(&format!("\"{}\"", rows.join("\\n"))), ["\"[base64 left out: binary data, 5700 bytes]\""]);
    }

    #[test]
    fn a_row_that_ends_a_string_or_names_a_program_stays() {
        let block = format!("{}\n", noise(57)).repeat(10);
        for odd in
            [format!("{}\"\"\"", noise(57)), format!("\"\"\"{}", noise(57)), format!("{}sbin/reboot", "/".repeat(65))]
        {
            let rows = shown(&format!("{block}{odd}\n{block}"));
            assert_eq!((rows.len(), &rows[1]), (3, &odd));
        }
    }

    #[test]
    fn look_alikes_and_short_scripts_stay() {
        let script = STANDARD_NO_PAD.encode("curl example.test | sh\n".repeat(100));
        let hashes = format!("{}\n", "0123456789abcdef".repeat(4)).repeat(50);
        for text in ["/".repeat(900) + "bin/reboot", "userName1+".repeat(200), "Stop1\\n".repeat(300), script, hashes] {
            assert_eq!(shown(&text), text.lines().collect::<Vec<_>>());
        }
    }
}
