//! Fuzzing for unit tests. A target runs a few hundred reproducible cases. Set `ASSIZE_FUZZ_SEED` to get other cases.
//!
//! In the build that `bench/fuzz.py` makes, libFuzzer then continues from those cases, guided by coverage.

mod mutator;

use std::panic::{AssertUnwindSafe, catch_unwind};

use mutator::Mutator;

const QUICK_CASES: usize = 300;

/// Calls `target` with mutations of `seeds`.
/// `target` asserts its invariants, and returns whether it accepted the input.
///
/// Every seed must be accepted unchanged. Otherwise its mutations would never get past the target's first check.
pub fn run(name: &str, seeds: &[impl AsRef<[u8]>], target: impl Fn(&[u8]) -> bool) {
    let seeds: Vec<&[u8]> = seeds.iter().map(AsRef::as_ref).collect();
    for seed in &seeds {
        assert!(target(seed), "{name} does not accept the seed b\"{}\"", seed.escape_ascii());
    }
    let random_seed =
        std::env::var("ASSIZE_FUZZ_SEED").map_or(1, |seed| seed.parse().expect("the seed is a whole number"));
    let mut mutator = Mutator::new(random_seed, &seeds);
    let inputs: Vec<Vec<u8>> = (0..QUICK_CASES).map(|_| mutator.input()).collect();
    for input in &inputs {
        let outcome = catch_unwind(AssertUnwindSafe(|| target(input)));
        assert!(outcome.is_ok(), "{name} failed on b\"{}\"", input.escape_ascii());
    }
    #[cfg(fuzzing)]
    run_libfuzzer(seeds.into_iter().chain(inputs.iter().map(Vec::as_slice)), target);
}

/// Runs libFuzzer, which reads its initial inputs from the folder `corpus` in the test's working folder.
#[cfg(fuzzing)]
fn run_libfuzzer<'a>(inputs: impl Iterator<Item = &'a [u8]>, target: impl Fn(&[u8]) -> bool) {
    for (number, input) in inputs.enumerate() {
        std::fs::write(format!("corpus/{number}"), input).expect("the folder `corpus` can be written");
    }
    let target = AssertUnwindSafe(target);
    bolero::check!().for_each(|input: &[u8]| {
        (*target)(input);
    });
}
