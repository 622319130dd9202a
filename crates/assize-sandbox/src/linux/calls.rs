//! A set of system calls, from which a seccomp filter is compiled.

use std::collections::BTreeMap;
use std::error::Error;

use libc::c_long;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, apply_filter,
};

/// Calls, each with the cases in which it matches. A call with no case always matches.
#[derive(Default)]
pub(super) struct Calls(BTreeMap<c_long, Vec<Vec<Condition>>>);

/// An argument's position, a comparison, and the value to compare with.
pub(super) type Condition = (u8, SeccompCmpOp, u32);

impl Calls {
    pub fn of(calls: &[c_long]) -> Self {
        let mut all = Self::default();
        all.always(calls);
        all
    }

    pub fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|call| (*call, Vec::new())));
    }

    pub fn when(&mut self, call: c_long, all_of: impl IntoIterator<Item = Condition>) {
        self.0.entry(call).or_default().push(all_of.into_iter().collect());
    }

    pub fn compile(&self, action: SeccompAction) -> Result<BpfProgram, BackendError> {
        let condition = |(position, comparison, value): &Condition| {
            SeccompCondition::new(*position, SeccompCmpArgLen::Dword, comparison.clone(), (*value).into())
        };
        let rule = |case: &Vec<Condition>| SeccompRule::new(case.iter().map(condition).collect::<Result<_, _>>()?);
        let mut rules = BTreeMap::new();
        for (call, cases) in &self.0 {
            rules.insert(*call, cases.iter().map(rule).collect::<Result<_, _>>()?);
        }
        SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?.try_into()
    }

    pub fn end_with(&self, errno: i32) -> Result<(), Box<dyn Error>> {
        Ok(apply_filter(&self.compile(SeccompAction::Errno(errno.cast_unsigned()))?)?)
    }
}

pub(super) fn is(position: u8, value: i32) -> Condition {
    (position, SeccompCmpOp::Eq, value.cast_unsigned())
}

pub(super) fn is_not(position: u8, value: i32) -> Condition {
    (position, SeccompCmpOp::Ne, value.cast_unsigned())
}

pub(super) fn has_bits(position: u8, mask: i32, bits: i32) -> Condition {
    (position, SeccompCmpOp::MaskedEq(mask.cast_unsigned().into()), bits.cast_unsigned())
}
