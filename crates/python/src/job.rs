//! Running the library with the GIL released, while the calling thread attends to Python.
//!
//! Python handles signals only on its main thread, so that thread computes only what is sure to be
//! brief. Otherwise it waits, and now and then looks for Ctrl-C, shows progress, or runs Python code
//! that the job asks for.

use std::fmt::Display;
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use sparsebound::Cancel;

use crate::errors::guarded;
use crate::keywords::Keywords;
use crate::pool::{self, Pool};

/// Going to sleep and being woken would add more than a tenth to a job that is shorter than this.
const WAKEFUL: Duration = Duration::from_micros(600);
const SIGNAL_INTERVAL: Duration = Duration::from_millis(10);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// A few passes over this many numbers are brief, and so is sorting them.
pub(crate) const BRIEF_TO_SCAN: usize = 1 << 20;

/// What the library's side of a call may ask of Python's.
#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) cancel: Cancel,
    /// The latest line of progress, if that is to be shown.
    line: Option<Arc<Mutex<String>>>,
    /// A job on the calling thread has no one to write to.
    outbox: Option<Sender<Message>>,
}

type Observer<P> = Arc<dyn Fn(&P) + Send + Sync>;
type Errand = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

enum Message {
    Errand(Errand),
    Done,
}

impl Job {
    /// Whom to tell of progress, if anyone asked.
    pub(crate) fn observer<P: Display>(&self) -> Option<Observer<P>> {
        let line = self.line.clone()?;
        Some(Arc::new(move |progress| {
            if let Ok(mut line) = line.try_lock() {
                *line = progress.to_string();
            }
        }))
    }

    /// Runs `errand` on the calling thread. If it raises, the job is cancelled, this gives `None`,
    /// and the call raises the same.
    pub(crate) fn in_python<T: Send + 'static>(
        &self,
        errand: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let ((reply, answer), cancel) = (mpsc::channel(), self.cancel.clone());
        let errand = move |py: Python<'_>| {
            // Cancelled before the reply is dropped, so that no worker takes this for a result.
            let value = errand(py).inspect_err(|_| cancel.cancel())?;
            drop(reply.send(value));
            Ok(())
        };
        self.outbox.as_ref()?.send(Message::Errand(Box::new(errand))).ok()?;
        answer.recv().ok()
    }
}

/// Runs `work` on the threads that the keyword `n_jobs` asks for. The keyword `progress` may be a
/// function, which is given the latest line ten times a second.
///
/// After Ctrl-C, whatever `work` returned is the `KeyboardInterrupt`'s attribute `result`.
pub(crate) fn run<'py, T: Send + IntoPyObject<'py>>(
    keywords: &Keywords<'py>,
    work: impl FnOnce(&Job) -> PyResult<T> + Send,
) -> PyResult<T> {
    let py = keywords.py();
    let (pool, show) = (Pool::take(pool::n_jobs(keywords)?)?, keywords.progress());
    let (outbox, inbox) = mpsc::channel();
    let line = show.is_some().then(Arc::default);
    let job = Job { cancel: Cancel::new(), line, outbox: Some(outbox.clone()) };
    let mut result = None;
    let raised = py.detach(|| {
        pool.threads().in_place_scope(|scope| {
            scope.spawn(|_| {
                result = Some(guarded(|| work(&job)));
                drop(outbox.send(Message::Done));
            });
            attend(&job, inbox, show.as_ref())
        })
    });
    pool.put_back();
    let result = result.expect("the scope waits for its job");
    let Some(error) = raised else { return result };
    if error.is_instance_of::<PyKeyboardInterrupt>(py) {
        error.value(py).setattr("result", result.ok())?;
    }
    Err(error)
}

/// As [`run`], but work that `is_brief` stays on the calling thread, since waking another can take
/// longer than it does. Such work must end within a tenth of a second, have nothing to gain
/// from threads, and ask nothing of Python.
pub(crate) fn run_unless_brief<'py, T: Send + IntoPyObject<'py>>(
    is_brief: bool,
    keywords: &Keywords<'py>,
    work: impl FnOnce(&Job) -> PyResult<T> + Send,
) -> PyResult<T> {
    if !(is_brief && pool::can_run_here()) {
        return run(keywords, work);
    }
    pool::n_jobs(keywords)?;
    let job = Job { cancel: Cancel::new(), line: None, outbox: None };
    keywords.py().detach(|| guarded(|| work(&job)))
}

/// For items whose cost is not known: does the first few on the calling thread, until handing the
/// rest to [`run`] would cost little beside them, and returns how many that was.
pub(crate) fn start_here(
    keywords: &Keywords,
    count: usize,
    mut work: impl FnMut(Range<usize>) -> PyResult<()> + Send,
) -> PyResult<usize> {
    /// Reading the clock takes longer than a cheap item, so the runs grow, but not past this.
    const LONGEST_RUN: usize = 256;
    pool::n_jobs(keywords)?;
    let (start, mut done) = (Instant::now(), 0);
    let runs = || {
        while done < count && (done == 0 || start.elapsed() < WAKEFUL / 4) {
            let end = count.min(done + (15 * done).clamp(1, LONGEST_RUN));
            work(done..end)?;
            done = end;
        }
        Ok(done)
    };
    keywords.py().detach(|| guarded(runs))
}

/// Waits for the job to end, and gives the exception that cancelled it, if one did.
fn attend(job: &Job, inbox: Receiver<Message>, show: Option<&Py<PyAny>>) -> Option<PyErr> {
    let (mut raised, mut active, mut shown) = (None, Instant::now(), Instant::now());
    loop {
        let errand = match receive(&inbox, active) {
            Some(Message::Done) => return raised,
            _ if job.cancel.is_cancelled() => continue,
            Some(Message::Errand(errand)) => Some(errand),
            None => None,
        };
        let attended = Python::try_attach(|py| {
            if let Some(errand) = errand {
                guarded(|| errand(py))?;
                active = Instant::now();
            }
            if let (Some(show), Some(line)) = (show, &job.line)
                && shown.elapsed() >= PROGRESS_INTERVAL
            {
                let line = line.lock().unwrap_or_else(PoisonError::into_inner).clone();
                show.call1(py, (line,))?;
                shown = Instant::now();
            }
            py.check_signals()
        });
        // `None` means that Python is exiting.
        if !matches!(attended, Some(Ok(()))) {
            job.cancel.cancel();
            raised = attended.and_then(Result::err);
        }
    }
}

fn receive(inbox: &Receiver<Message>, active: Instant) -> Option<Message> {
    while active.elapsed() < WAKEFUL {
        if let Ok(message) = inbox.try_recv() {
            return Some(message);
        }
        thread::yield_now();
    }
    inbox.recv_timeout(SIGNAL_INTERVAL).ok()
}
