//! What the plugin logs. Systems run on the test's own thread, so each test sees only its own lines.

use std::{cell::RefCell, io, sync::Once};

use bevy::log::tracing_subscriber::fmt;

thread_local! {
    static TEXT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

struct ThreadLog;

impl io::Write for ThreadLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        TEXT.with_borrow_mut(|text| text.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn listen() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| fmt().with_ansi(false).with_writer(|| ThreadLog).init());
}

/// The lines since the last call.
pub fn take() -> Vec<String> {
    String::from_utf8_lossy(&TEXT.take()).lines().map(str::to_owned).collect()
}

#[track_caller]
pub fn assert_one_line_with(words: &[&str]) {
    let lines = take();
    let has_words = |line: &String| words.iter().all(|word| line.contains(word));
    assert!(
        matches!(&lines[..], [line] if has_words(line)),
        "expected one line with {words:?}: {lines:#?}"
    );
}
