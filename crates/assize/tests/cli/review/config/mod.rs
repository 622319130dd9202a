//! The configuration of a repository, and the central policy above it.

mod config_changes;
mod exceptions_and_waivers;
mod fingerprints;
mod guidance;
mod loading;
mod organisation_policy;
mod policy_addresses;
mod policy_minimum;
mod rule_severities;
