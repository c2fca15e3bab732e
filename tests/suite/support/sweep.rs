//! Plays many cases in one test, and reports every case that fails.

use std::{
    fmt::Debug,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// How many failures are printed in full. The others get their first line.
const SHOWN_IN_FULL: usize = 3;

/// Goes on past failures, and then fails with one line for each. `CASE=text` plays only cases with that text.
#[track_caller]
pub fn sweep<T: Debug>(
    name: &str,
    cases: impl IntoIterator<Item = T>,
    play: impl Fn(&T) -> Result<(), String>,
) {
    let (mut played, mut faults) = (0, Vec::new());
    let wanted = std::env::var("CASE").unwrap_or_default();
    for case in cases.into_iter().filter(|case| format!("{case:?}").contains(&wanted)) {
        let result = catch_unwind(AssertUnwindSafe(|| play(&case))).unwrap_or(Err("panic".into()));
        faults.extend(result.err().map(|fault| format!("{name} {case:?}: {fault}")));
        played += 1;
    }
    let in_full = faults.iter().filter(|fault| fault.contains('\n')).take(SHOWN_IN_FULL);
    let mut report: Vec<_> = in_full.map(|fault| format!("In full, {fault}\n")).collect();
    report.extend(faults.iter().flat_map(|fault| fault.lines().next()).map(String::from));
    assert!(faults.is_empty(), "{} of {played} fail\n{}", faults.len(), report.join("\n"));
}

pub fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}
