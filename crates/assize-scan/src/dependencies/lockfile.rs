//! The content of a lockfile, in a form that is the same for all package managers.

/// Yarn hashes the archives in its cache. The kind of such a hash is this prefix followed by the cache's version.
pub(super) const YARN_CACHE: &str = "yarn-cache-";
/// The prefix of Go's hashes. Go keeps the hash of a module or only of its `go.mod`, whichever it needs.
const GO_HASH: &str = "h1:";
const FORGES: [&str; 5] =
    ["github.com", "codeload.github.com", "raw.githubusercontent.com", "gitlab.com", "bitbucket.org"];

#[derive(Default)]
pub(super) struct Lockfile {
    pub packages: Vec<Package>,
    /// Whether the format records which packages run a script when they are installed.
    pub lists_scripts: bool,
    /// Whether the format has nothing but what its parser reads.
    pub is_read_whole: bool,
}

#[derive(Default, PartialEq)]
pub(super) struct Package {
    pub name: String,
    /// The package's name in its registry, if it is installed under an alias.
    pub published_as: Option<String>,
    pub version: String,
    /// The URL of a package that does not come from a registry. Its content can then vary under one version number.
    pub direct_url: Option<String>,
    pub hashes: Vec<PackageHash>,
    /// Every URL that the lockfile gives for the package.
    pub urls: Vec<String>,
    pub runs_install_script: bool,
    /// Text on the first line of the package's entry, by which a finding finds that line.
    pub heading: String,
}

#[derive(PartialEq)]
pub(super) struct PackageHash {
    /// An algorithm or a file's name. Only hashes of the same kind can be compared.
    pub kind: String,
    pub value: String,
}

/// A package's name with its direct URL or its version. The hash of a release must never change.
pub(super) type Release<'p> = (&'p str, &'p str);

impl Package {
    pub fn new(name: &str, version: &str) -> Self {
        Self { name: name.to_owned(), version: version.to_owned(), heading: name.to_owned(), ..Self::default() }
    }

    pub fn release(&self) -> Release<'_> {
        (&self.name, self.direct_url.as_ref().unwrap_or(&self.version))
    }

    /// Returns the registry release that a downloaded archive claims to be. The archive must have that release's hash.
    pub fn claimed_release(&self) -> Option<Release<'_>> {
        let url = self.direct_url.as_ref()?;
        let is_archive = url.starts_with("http") && !url.contains('#') && !url.contains("github.com/");
        is_archive.then_some((&self.name, &self.version))
    }

    /// Whether the package manager packs the package locally, with a different hash each time.
    ///
    /// A commit, or the change itself, pins the content of such a package.
    pub fn is_packed_locally(&self) -> bool {
        self.direct_url.as_ref().is_some_and(|url| url.starts_with("file:") || url.starts_with("git"))
    }

    pub fn add_hash(&mut self, kind: &str, value: &str) {
        self.hashes.push(PackageHash { kind: kind.to_owned(), value: value.to_owned() });
    }

    /// Adds the hashes of an `integrity` field, such as `sha1-… sha512-…`.
    pub fn add_integrity(&mut self, integrity: &str) {
        for (algorithm, value) in integrity.split_whitespace().filter_map(|hash| hash.split_once('-')) {
            self.add_hash(algorithm, value);
        }
    }

    /// Whether the package has a hash that a package manager may write in place of a hash of another kind.
    pub fn has_replacement_hash(&self) -> bool {
        self.hashes
            .iter()
            .any(|hash| hash.kind == "sha512" || hash.kind.starts_with(YARN_CACHE) || hash.value.starts_with(GO_HASH))
    }

    /// Returns each host that the package comes from, with the URL that names the host.
    pub fn hosts(&self) -> impl Iterator<Item = (String, &str)> {
        self.urls.iter().filter_map(|url| {
            let host = self.other_package_folder(url).or_else(|| host_of(url))?;
            Some((host, url.as_str()))
        })
    }

    /// If a registry URL points at another package's folder, returns that folder, which then counts as a host.
    ///
    /// A registry serves whichever package the URL names, whatever name the lockfile installs it under.
    fn other_package_folder(&self, url: &str) -> Option<String> {
        let (folder, _) = url.split_once("/-/")?;
        let folder = folder.replace("%2f", "/").replace("%2F", "/");
        let own_name = self.published_as.as_ref().unwrap_or(&self.name);
        if folder.ends_with(&format!("/{own_name}")) { None } else { Some(folder) }
    }
}

/// Returns the part of a URL that says who is trusted: usually its host name.
pub(super) fn host_of(url: &str) -> Option<String> {
    let url = url.to_ascii_lowercase().replacen("github:", "//github.com/", 1).replace('\\', "/");
    if url.starts_with("file:") && url.ends_with("gz") {
        return Some(url);
    }
    let (scheme, rest) = url.split_once("//").filter(|(scheme, _)| !scheme.contains("file:"))?;
    let mut segments = rest.split(['?', '#']).next()?.split('/');
    let host_name = segments.next()?.rsplit('@').next()?;
    // Without TLS, anyone on the network path can supply the package, so `http://` makes it a different host.
    let mut host = if scheme.ends_with("http:") { format!("http://{host_name}") } else { host_name.to_owned() };
    // Anyone can publish on a forge, so there the owner and the repository are part of the host.
    if FORGES.contains(&host_name) {
        for segment in segments.take(2) {
            host.push('/');
            host.push_str(segment.trim_end_matches(".git"));
        }
    }
    Some(host)
}
