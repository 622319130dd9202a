//! Finds the files that are named like tests, but that product code imports.

use std::collections::{BTreeSet, HashMap};

use assize_git::GitError;
use assize_syntax::{
    Conventions, FolderScope, Language, ModulePath, ModuleRoot, file_name, folder, imported_words, is_test_path,
    loaded_modules, stem, uses,
};

use super::heuristics::is_comment;
use super::module_match::{ModuleMatch, match_module, module_of_file};
use super::paths::are_related_languages;
use crate::Workspace;
use crate::paths::has_word;

/// Code with one of these words in its path serves tests, so what it imports is not thereby part of the product.
const TOOLING_WORDS: &str = "bench benches benchmark benchmarks cypress fixture fixtures fuzz gruntfile gulpfile \
    jest karma mock mocks noxfile playwright rakefile runtests stories storybook test testing testkit tests testutil \
    testutils vite vitest";

/// The files that are named like tests, by the last part of the module's name and by their folder.
#[derive(Default)]
struct Candidates<'w> {
    by_module: HashMap<String, Vec<&'w str>>,
    by_folder: HashMap<&'w str, Vec<&'w str>>,
}

impl Workspace {
    /// Returns the paths that are named like tests and that product code imports, directly or through one another.
    ///
    /// This reads all product code in the languages of the changed tests, so ask only when the answer matters.
    pub fn imported_tests(&self) -> Result<BTreeSet<String>, GitError> {
        let changed = self.files.iter().map(|file| file.path()).filter(|path| may_be_imported_test(path));
        let one_of_each_language: HashMap<_, &str> =
            changed.map(|path| (assize_syntax::extension(path), path)).collect();
        let is_related = |path: &str| one_of_each_language.values().any(|test| are_related_languages(test, path));

        let mut candidates = Candidates::default();
        let in_tree = self.snapshot.all_files()?.iter().map(|file| file.path.as_str());
        for path in in_tree.filter(|path| is_related(path) && may_be_imported_test(path)) {
            candidates.add(path);
        }
        let imported_by = |is_importer: &dyn Fn(&str) -> bool| -> Result<BTreeSet<String>, GitError> {
            let find =
                |path: &str, text: &str| Some(candidates.imported_by(path, text)).filter(|found| !found.is_empty());
            let found = self.snapshot.search(find, is_importer, usize::MAX, |_| 0)?;
            Ok(found.hits.into_iter().flat_map(|(_, paths)| paths).map(str::to_owned).collect())
        };

        let mut all = BTreeSet::new();
        let mut latest = imported_by(&|path| is_related(path) && is_product(path))?;
        while !latest.is_empty() {
            all.extend(latest.iter().cloned());
            latest = &imported_by(&|path| latest.contains(path))? - &all;
        }
        Ok(all)
    }
}

/// Go never compiles a `_test.go` file into a program.
fn may_be_imported_test(path: &str) -> bool {
    is_test_path(path) && !path.ends_with("_test.go")
}

fn is_product(path: &str) -> bool {
    !is_test_path(path) && !path.split(['/', '.', '-', '_']).any(|word| has_word(TOOLING_WORDS, word))
}

/// Joins the words of a name such as `cart.test.ts`, which would otherwise pass for the module `cart`.
fn with_one_dot(path: &str) -> String {
    match path.rsplit_once('.') {
        Some((start, extension)) => format!("{}.{extension}", start.replace('.', "_")),
        None => path.to_owned(),
    }
}

impl<'w> Candidates<'w> {
    fn add(&mut self, path: &'w str) {
        if let Some(name) = module_of_file(&with_one_dot(path)).parts.pop() {
            self.by_module.entry(name).or_default().push(path);
        }
        self.by_folder.entry(folder(path)).or_default().push(path);
    }

    /// Returns the candidates that the file at `importer` uses.
    fn imported_by(&self, importer: &str, text: &str) -> Vec<&'w str> {
        let mut found = self.used_without_a_path(importer, text);
        for module in loaded_modules(importer, text) {
            let parts = module.parts.iter().map(|part| part.replace('.', "_")).collect();
            let module = ModulePath { parts, ..module };
            let same_name = module.parts.last().and_then(|name| self.by_module.get(name)).into_iter().flatten();
            // A module that may be anywhere is not looked for among tests, unless its name leads there.
            let leads_to_tests = || module.root == ModuleRoot::Top || is_test_path(&module.parts.join("/"));
            for path in same_name.filter(|path| folder(path) == folder(importer) || leads_to_tests()) {
                if match_module(&module, &with_one_dot(path)) == Some(ModuleMatch::Exact) {
                    found.push(path);
                }
            }
        }
        found.retain(|path| are_related_languages(path, importer));
        found
    }

    /// Finds the files of the importer's own package, and the classes of a package that it imports whole.
    fn used_without_a_path(&self, importer: &str, text: &str) -> Vec<&'w str> {
        let own_folder = folder(importer);
        match Conventions::of_path(importer).folder_scope {
            FolderScope::Package => self.by_folder.get(own_folder).cloned().unwrap_or_default(),
            FolderScope::Everything if Language::of_path(importer).is_some() => {
                let words = imported_words(text);
                let is_in_scope = |folder: &str| folder == own_folder || words.contains(file_name(folder));
                let is_used = |path: &&str| {
                    let class = stem(path);
                    // A package of tests has the name of the package that it tests, so more than that has to match.
                    let is_named_like_a_test = is_test_path(class) || is_test_path(file_name(folder(path)));
                    is_named_like_a_test
                        && class.starts_with(char::is_uppercase)
                        && uses(text, class).any(|(_, line)| !is_comment(line))
                };
                let in_scope = self.by_folder.iter().filter(|(folder, _)| is_in_scope(folder));
                in_scope.flat_map(|(_, paths)| paths).copied().filter(is_used).collect()
            }
            _ => Vec::new(),
        }
    }
}
