//! It is here since the library's own tests are built without Bevy's `multi_threaded`.
#![cfg(feature = "threads")]

use std::process::{Command, Output};

#[test]
fn the_number_of_threads_changes_no_position_status_or_arrival() {
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bevy_gbfs_pathing_bench"));
        let output = command.args(["--probe=mixed", &format!("--threads={threads}")]).output();
        let Output { status, stdout, stderr } = output.unwrap();
        assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
        let output = String::from_utf8(stdout).unwrap();
        output.split_once(' ').expect("a time and a digest").1.to_owned()
    });
    assert_eq!([&one, &one], [&two, &five]);
}
