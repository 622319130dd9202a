//! Runs a check on the change and on the base, with the files in batches that fit on a command line.

use std::collections::{BTreeSet, HashSet};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use assize_core::finding::Side;
use assize_core::text::decode;
use assize_core::{Problem, Reason, say};
use assize_syntax::{Content, FileType};
use assize_system::Output;

use super::failure::{self, Failure};
use super::reach::Reach;
use super::{Check, CheckJob, FILES_PLACEHOLDER, Format, Reading, Tree, Trees, steps, text};
use crate::changed::{Changed, Version, Versions};
use crate::external::safe_summary;
use crate::sarif::LogReader;
use crate::suppressions::{Disarming, Suppressions};

/// This is below the smallest limit that Linux has for arguments and environment together, which is 128 KiB.
const MAX_BATCH_BYTES: usize = 96 << 10;
/// What an argument takes besides its text: its pointer, its terminator and a possible `./`.
const ARGUMENT_OVERHEAD_BYTES: usize = 11;
/// With these a shell says that it could not start a program.
const NOT_STARTED_CODES: [i32; 2] = [126, 127];
/// These end a program from outside: HUP, INT, KILL, TERM, XCPU, XFSZ and SYS. Other signals are its own crash.
const OUTSIDE_SIGNALS: [i32; 7] = [1, 2, 9, 15, 24, 25, 31];
/// A shell adds this to the number of the signal that ended its child.
const SIGNAL_CODE_OFFSET: i32 = 128;

/// A check, and what it needs to know of the change.
pub(super) struct Runs<'a> {
    pub check: &'a Check,
    pub job: &'a CheckJob<'a>,
    pub changed: Changed,
    pub suppressions: Suppressions,
}

impl<'a> Runs<'a> {
    pub(super) fn prepare(check: &'a Check, job: &'a CheckJob<'a>, trees: &dyn Trees) -> Result<Self, Problem> {
        let version = |side, path: &Option<String>| match path {
            Some(path) => Ok(Some(Version::new(path, with_same_offsets(&content(trees, side, path)?)))),
            None => Ok(None),
        };
        let mut files = Vec::new();
        for file in job.changed {
            files.push(Versions::new(version(Side::Old, &file.old)?, version(Side::New, &file.new)?));
        }
        let changed = Changed::new(files);
        Ok(Self { check, job, suppressions: Suppressions::of(&changed), changed })
    }

    /// Runs the check on the change, without the suppressions that it brings.
    pub(super) fn on_change(&self, trees: &mut dyn Trees) -> Reading {
        let files = self.wanted(trees, Side::New);
        if files.is_empty() && self.check.takes_files() {
            return Reading::default();
        }
        let mut reading = self.run(trees, Side::New, &files, Some(Disarming::Removed));
        let has_disarmed = self.suppressions.paths_with_new().next().is_some();
        if !has_disarmed || !reading.needs_comparing() || reading.problem.is_some() {
            return reading;
        }
        // No comment suppresses a test, but a test may read a comment, as in a fixture.
        if reading.has_only_failed_tests() {
            return self.run(trees, Side::New, &files, None);
        }
        // What a suppression hid shows however it is disarmed. What the disarming itself caused does not.
        let second = self.run(trees, Side::New, &files, Some(Disarming::Overwritten));
        if second.problem.is_none() {
            let confirmed: HashSet<_> = second.results.iter().map(|it| (&it.path, it.line(), &it.rule)).collect();
            reading.results.retain(|it| confirmed.contains(&(&it.path, it.line(), &it.rule)));
            if second.failure.is_none() {
                (reading.failure, reading.reach) = (None, Reach::default());
            }
        }
        reading
    }

    /// Runs the check on the base. Returns `None` if it takes files, and the base has none of them.
    pub(super) fn on_base(&self, trees: &mut dyn Trees, change: &Reading) -> Option<Reading> {
        let mut files = self.wanted(trees, Side::Old);
        // A program may follow a new file's imports. On the base, nothing would lead it to those files.
        let paths = change.results.iter().map(|result| result.path.clone());
        files.extend(paths.filter(|path| self.changed.find(Side::New, path).is_none() && (self.job.is_wanted)(path)));
        if files.is_empty() && self.check.takes_files() {
            return None;
        }
        Some(self.run(trees, Side::Old, &files, None))
    }

    fn wanted(&self, trees: &dyn Trees, side: Side) -> BTreeSet<String> {
        let paths: Vec<&String> = if self.job.has_new_settings {
            trees.files(side).iter().collect()
        } else {
            self.changed.files.iter().filter_map(|file| Some(&file.on(side)?.path)).collect()
        };
        paths.into_iter().filter(|path| (self.job.is_wanted)(path)).cloned().collect()
    }

    fn run(&self, trees: &mut dyn Trees, side: Side, files: &BTreeSet<String>, how: Option<Disarming>) -> Reading {
        let mut reading = Reading::default();
        if self.check.takes_files() {
            reading.given = files.clone();
        }
        if let Err(problem) = self.run_into(&mut reading, trees, side, files, how) {
            reading.fail(problem);
        }
        // A program repeats a result for each target that it builds, or each batch that leads to the file.
        let mut seen = HashSet::new();
        reading
            .results
            .retain(|it| seen.insert((it.path.clone(), it.lines, it.column, it.rule.clone(), it.message.clone())));
        for result in reading.results.iter().filter(|result| result.is_about_unread_file()) {
            if files.contains(&result.path) && self.changed.find(side, &result.path).is_some() {
                reading.gaps.entry(result.path.clone()).or_insert_with(|| result.message.clone());
            }
        }
        reading
    }

    fn run_into(
        &self,
        reading: &mut Reading,
        trees: &mut dyn Trees,
        side: Side,
        files: &BTreeSet<String>,
        how: Option<Disarming>,
    ) -> Result<(), Problem> {
        let root = trees.check_out(side)?;
        let tree = Tree::new(trees, &self.changed, side, root);
        if let Some(how) = how {
            for path in self.suppressions.paths_with_new() {
                let disarmed = self.suppressions.disarm(path, &content(trees, side, path)?, how);
                trees.write(path, &disarmed)?;
                tree.replace(path, &disarmed);
            }
        }
        let code_before = self.changed_code(trees, side);
        let mut printed = String::new();
        let mut worst = ExitStatus::default();
        for command in self.commands(files) {
            let output = trees.run(&command)?;
            let mut log_reader = LogReader::new(&self.check.name, &tree, files, self.job.locale, reading);
            if self.check.format == Format::Sarif {
                log_reader.add_output(&output, self.is_ok(output.status));
                continue;
            }
            let is_log = log_reader.add_if_log(&output.stdout);
            let of_batch = text::plain(&tree, if is_log { &[] } else { &output.stdout }, &output.stderr);
            self.require_own_end(&output, &of_batch)?;
            printed.push_str(&of_batch);
            if self.is_ok(worst) && !output.status.success() {
                worst = output.status;
            }
        }
        if self.check.format == Format::Any {
            self.add_text(reading, &printed, worst, &tree);
        }
        for (path, before) in code_before {
            // What a program has mended it does not report, and the lines of its other results have moved.
            if trees.read_copy(path).is_some_and(|after| after != before) {
                reading.drop_results_in(path);
                let name = self.check.name.as_str();
                let detail = say!(self.job.locale, "check-rewrites", name = name, path = safe_summary(path));
                reading.fail(Problem::new(Reason::ScannerInvalidOutput, detail));
            }
        }
        Ok(())
    }

    /// Returns the changed source files that the check is about, as the copy has them.
    fn changed_code(&self, trees: &dyn Trees, side: Side) -> Vec<(&str, Vec<u8>)> {
        let is_code = |path: &str| FileType::of_path(path).is_some_and(|it| it.content() == Content::Code);
        let paths = self.changed.files.iter().filter_map(|file| Some(file.on(side)?.path.as_str()));
        let wanted = paths.filter(|path| is_code(path) && (self.job.is_wanted)(path));
        wanted.filter_map(|path| Some((path, trees.read_copy(path)?))).collect()
    }

    fn add_text(&self, reading: &mut Reading, printed: &str, status: ExitStatus, tree: &Tree<'_>) {
        let (name, locale) = (self.check.name.as_str(), self.job.locale);
        let report = text::read(printed, tree, status.success());
        reading.results.extend(report.results.iter().cloned());
        if let Some(line) = &report.skipped_step {
            let detail = say!(locale, "check-skipped-step", name = name, cause = safe_summary(line));
            reading.fail(Problem::new(Reason::ScannerUnavailable, detail));
        }
        let failure = Failure::new(status, report, tree);
        // A code that is accepted because it stands for results does not excuse a crash.
        let has_crashed = !status.success() && reading.results.is_empty() && !failure.trouble.is_empty();
        if self.is_ok(status) && failure.tests.is_empty() && !has_crashed {
            return;
        }
        reading.reach = Reach::of(&failure, &reading.results);
        if let Some(step) = steps::stopping_step(&self.check.command, tree) {
            reading.reach.add_overall_stop(say!(locale, "check-step", step = safe_summary(&step)));
        }
        reading.failure = Some(failure);
    }

    fn is_ok(&self, status: ExitStatus) -> bool {
        let is_plain_success = self.check.format == Format::Any && status.success();
        is_plain_success || status.code().is_some_and(|code| self.check.ok_exit_codes.contains(&code))
    }

    /// Fails if the command was not started or was ended from outside, since its failure then says nothing of the code.
    fn require_own_end(&self, output: &Output, printed: &str) -> Result<(), Problem> {
        let status = output.status;
        let signal = status.signal().or(status.code().map(|code| code - SIGNAL_CODE_OFFSET));
        let was_ended = signal.is_some_and(|signal| OUTSIDE_SIGNALS.contains(&signal));
        let was_not_started = status.code().is_some_and(|code| NOT_STARTED_CODES.contains(&code));
        if self.is_ok(status) || !(was_ended || was_not_started) {
            return Ok(());
        }
        let locale = self.job.locale;
        let cause = failure::last_line(printed).unwrap_or_else(|| say!(locale, "check-silent"));
        let name = self.check.name.as_str();
        let detail = say!(locale, "check-did-not-run", name = name, status = status.to_string(), cause = cause);
        Err(Problem::new(Reason::ScannerUnavailable, detail))
    }

    /// Returns the command for each batch of `files`. A command without `{files}` runs only once.
    fn commands(&self, files: &BTreeSet<String>) -> Vec<Vec<String>> {
        let template = &self.check.command;
        let placeholders = template.iter().filter(|argument| *argument == FILES_PLACEHOLDER).count();
        let mut batches: Vec<Vec<String>> = vec![Vec::new()];
        let mut batch_bytes = 0;
        for path in files {
            let size = (path.len() + ARGUMENT_OVERHEAD_BYTES) * placeholders;
            batch_bytes += size;
            match batches.last_mut() {
                Some(batch) if batch_bytes <= MAX_BATCH_BYTES => batch.push(path_argument(path)),
                _ => {
                    batches.push(vec![path_argument(path)]);
                    batch_bytes = size;
                }
            }
        }
        let fill = |batch: &Vec<String>| {
            let words = |word: &String| if word == FILES_PLACEHOLDER { batch.clone() } else { vec![word.clone()] };
            template.iter().flat_map(words).collect()
        };
        batches.iter().map(fill).collect()
    }
}

/// Keeps a file's name from being read as an option, or as a file of further arguments.
fn path_argument(path: &str) -> String {
    if path.starts_with(['-', '@', '+']) { format!("./{path}") } else { path.to_owned() }
}

/// Reads a file. UTF-16 is converted to UTF-8, and any other encoding is left as it is.
fn content(trees: &dyn Trees, side: Side, path: &str) -> Result<Vec<u8>, Problem> {
    let bytes = trees.read(side, path)?;
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    Ok(if is_utf16 { decode(&bytes).into_owned().into_bytes() } else { bytes })
}

/// Decodes `bytes` with a `?` for each invalid one, so that an offset in the text is an offset in the bytes.
fn with_same_offsets(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(std::iter::repeat_n('?', chunk.invalid().len()));
    }
    text
}
