//! One line on the terminal that shows what a long job is doing.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(100);
/// A line that wrapped could not be drawn over.
const WIDTH: usize = 79;

/// Appears once the job has run for a second, and is erased when dropped.
pub(crate) struct ProgressLine {
    /// `None` ends the drawing.
    messages: Sender<Option<String>>,
    drawer: Option<JoinHandle<()>>,
}

impl ProgressLine {
    /// `None` unless standard error is a terminal.
    pub(crate) fn start() -> Option<Self> {
        if !io::stderr().is_terminal() {
            return None;
        }
        let (messages, inbox) = mpsc::channel();
        let draw = move || {
            let (start, mut message) = (Instant::now(), "searching".to_owned());
            let mut next = DELAY;
            loop {
                match inbox.recv_timeout(next.saturating_sub(start.elapsed())) {
                    Ok(Some(newer)) => message = newer,
                    Err(RecvTimeoutError::Timeout) => {}
                    Ok(None) | Err(RecvTimeoutError::Disconnected) => break,
                }
                if start.elapsed() >= next {
                    next = start.elapsed() + INTERVAL;
                    overwrite(&format!("{} s: {message}", start.elapsed().as_secs()));
                }
            }
            if next > DELAY {
                overwrite("");
            }
        };
        Some(Self { messages, drawer: Some(thread::Builder::new().spawn(draw).ok()?) })
    }

    /// A function that replaces the line's text.
    pub(crate) fn updater(&self) -> impl Fn(String) + Send + Sync + use<> {
        let messages = self.messages.clone();
        move |message| drop(messages.send(Some(message)))
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        drop(self.messages.send(None));
        drop(self.drawer.take().map(JoinHandle::join));
    }
}

fn overwrite(line: &str) {
    // A closed standard error must not cost the result.
    let _ = io::stderr().write_all(format!("\r{line:WIDTH$.WIDTH$}\r").as_bytes());
}
