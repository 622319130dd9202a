//! The result of the analysis: what reached each sink.

use std::collections::BTreeMap;

use assize_core::Severity;

use super::value::TraceStep;
use super::vulnerability::Vulnerability;
use crate::catalog::CodeRule;

/// One path to a sink: from a part of the request or the URL, or from a variable that is pasted into a string.
pub(super) struct Flow {
    /// The rule that reports a pasted variable. It is `None` for the data of a request or a URL.
    pub built_rule: Option<&'static CodeRule>,
    pub origin: String,
    pub severity: Severity,
    /// The first step is the source, and the last is the sink.
    pub trace: Vec<TraceStep>,
}

/// Everything that reached one sink.
pub(super) struct SinkHit {
    pub last_line: u32,
    pub flows: Vec<Flow>,
    /// Whether every value that reached the sink is known to be safe for it.
    pub is_safe: bool,
}

/// The sinks that any value reached, by the sink's first line and its vulnerability.
pub(super) type SinkHits = BTreeMap<(u32, Vulnerability), SinkHit>;
