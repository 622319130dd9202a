//! A receipt says which findings were open when a state was stored. It is kept in the link of the commit status.
//!
//! People can edit and delete comments, and nobody can take a status back. So a receipt shows when a state has lost something.

use assize_core::Severity;
use assize_core::memory::Memory;
use assize_core::overrule::is_fingerprint;

const PARAMETER: &str = "?assize=";
/// GitLab accepts links of 255 characters.
const MAX_LISTED: usize = 5;
/// Says that more findings were open than are listed.
const MORE: &str = "more";

#[derive(Clone)]
pub(crate) struct Receipt {
    /// How many reviews the state had counted. A state with fewer is an older one.
    pub reviews: u64,
    /// The fingerprints of the first few findings that were open or lost.
    pub open: Vec<String>,
    pub has_more: bool,
}

impl Receipt {
    pub fn new(memory: &Memory, fail_on: Severity) -> Self {
        let open = memory.open_findings(fail_on).map(|finding| &finding.fingerprint);
        // `Memory::UNKNOWN` sorts after every fingerprint, and has to be listed.
        let mut open: Vec<String> = memory.lost.iter().rev().chain(open).filter(|id| is_id(id)).cloned().collect();
        let has_more = open.len() > MAX_LISTED;
        open.truncate(MAX_LISTED);
        Self { reviews: memory.spent.reviews, open, has_more }
    }

    /// Returns the query for a link, such as `?assize=3.0123456789abcdef`.
    pub fn to_query(&self) -> String {
        let mut fields = vec![self.reviews.to_string()];
        fields.extend_from_slice(&self.open);
        if self.has_more {
            fields.push(MORE.to_owned());
        }
        format!("{PARAMETER}{}", fields.join("."))
    }

    pub fn in_link(link: &str) -> Option<Self> {
        let (_, query) = link.split('#').next()?.split_once(PARAMETER)?;
        let mut fields = query.split('.');
        Some(Self {
            reviews: fields.next()?.parse().ok()?,
            open: fields.filter(|id| is_id(id)).map(str::to_owned).collect(),
            has_more: query.ends_with(MORE),
        })
    }
}

fn is_id(text: &str) -> bool {
    is_fingerprint(text) || text == Memory::UNKNOWN
}
