//! The result of the analysis: what reached each sink.

use std::collections::BTreeMap;

use assize_core::Severity;

use super::value::TraceStep;
use super::vulnerability::Vulnerability;

/// One path from a part of the request to a sink.
pub(super) struct Flow {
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
