//! Saving and recovering what has been run.
//!
//! A checkpoint holds all that its writer knows, has a name that no other has, and never changes. A
//! file is removed only once a newer one holds all that it did. So any number of processes can work
//! in one folder, on the same share too, and whenever one is killed nothing that was saved is lost.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use sparsebound_experiments::Ledger;

use super::super::outline::{Books, Outline};
use super::super::{Shard, SimulateError, share_list};
use super::fingerprint::this_build;
use super::record::Record;
use super::seal::{seal, unseal};
use super::{Folder, write};
use crate::stored::StagedFile;

const SHORTEST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// What the checkpoints hold.
pub(in crate::simulate) struct Recovered {
    pub(in crate::simulate) books: Books,
    /// The numbers of shares that the study has been split into.
    pub(in crate::simulate) splits: BTreeSet<u64>,
    builds: BTreeSet<String>,
    /// The files of the share that is to run.
    own: Vec<PathBuf>,
    damaged: BTreeSet<PathBuf>,
}

impl Folder {
    fn progress(&self) -> PathBuf {
        self.path.join("progress")
    }

    /// Reads every checkpoint that could hold work of `shard`.
    pub(in crate::simulate) fn recover(
        &self,
        outline: &Outline,
        shard: Shard,
    ) -> Result<Recovered, SimulateError> {
        let (splits, builds, own, damaged) = Default::default();
        let mut found = Recovered { books: outline.empty_books(), splits, builds, own, damaged };
        let (folder, mut seen, mut is_stale) = (self.progress(), BTreeSet::new(), true);
        while std::mem::take(&mut is_stale) {
            let entries = match fs::read_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::NotFound => break,
                entries => entries.and_then(Iterator::collect::<Result<Vec<_>, _>>),
            };
            for entry in entries.map_err(SimulateError::io("read", &folder))? {
                let name = entry.file_name().to_string_lossy().into_owned();
                let Some((writer, replicates)) = parse_name(&name) else { continue };
                found.splits.insert(writer.count());
                let is_sibling = writer != shard && writer.count() == shard.count();
                if (is_sibling && replicates == outline.extent.replicates) || !seen.insert(name) {
                    continue;
                } else if replicates > outline.extent.replicates {
                    let reason = format!(
                        "has work on {replicates} replicates, more than the study has: run it with as many"
                    );
                    return Err(SimulateError::folder(&self.path, reason));
                }
                match self.absorb(entry.path(), &mut found) {
                    // Its writer has replaced it since the listing.
                    Err(SimulateError::Io { error, .. })
                        if matches!(
                            error.kind(),
                            ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle
                        ) =>
                    {
                        is_stale = true
                    }
                    outcome => outcome?,
                }
                found.own.extend((writer == shard).then(|| entry.path()));
            }
        }
        Ok(found)
    }

    fn absorb(&self, path: PathBuf, found: &mut Recovered) -> Result<(), SimulateError> {
        let failed = SimulateError::io("read", &path);
        for bytes in BufReader::new(File::open(&path).map_err(&failed)?).split(b'\n') {
            let bytes = bytes.map_err(&failed)?;
            let record = unseal::<Record>(&bytes).map_err(|other| other.refusal(&self.path))?;
            let Some(record) = record else {
                found.damaged.insert(path.clone());
                continue;
            };
            let (is_ours, books) = (record.study == self.id, found.books.get_mut(record.setting));
            found.builds.extend(record.builds.iter().cloned());
            match books.zip(record.into_ledgers()) {
                Some((books, more)) if is_ours && books.len() == more.len() => {
                    books.iter_mut().zip(more).for_each(|(ledger, more)| ledger.absorb(more));
                }
                _ => {
                    let reason =
                        format!("holds a checkpoint of a different study, {}", path.display());
                    return Err(SimulateError::folder(&self.path, reason));
                }
            }
        }
        Ok(())
    }
}

impl Recovered {
    pub(in crate::simulate) fn has_work(&self) -> bool {
        self.books.iter().flatten().any(|ledger| !ledger.runs().is_empty())
    }

    /// Records that this build is to add to the work.
    pub(in crate::simulate) fn join(&mut self, outline: &Outline) {
        self.builds.insert(this_build(outline));
    }

    /// What the figures' reader should know, whenever they are read.
    pub(in crate::simulate) fn note_on_builds(&self) -> Option<String> {
        let builds = Vec::from_iter(self.builds.iter().map(String::as_str));
        (builds.len() > 1).then(|| {
            format!(
                "The replicates were run by different builds or classes of CPU, so the figures may \
                 not equal those of one run bit for bit: {}.",
                builds.join("; ")
            )
        })
    }

    pub(in crate::simulate) fn notes_on_damage(&self) -> Vec<String> {
        let note = |path: &PathBuf| format!("The damaged part of {} was ignored.", path.display());
        self.damaged.iter().map(note).collect()
    }

    /// The shares to run, or else that the study is to be run again.
    pub(in crate::simulate) fn what_is_missing(&self, outline: &Outline) -> String {
        let of_split = |&count: &u64| {
            let open = outline.open_shares(&self.books, count);
            let named = |state, is_begun| {
                let shares: Vec<u64> =
                    open.iter().filter(|open| open.1 == is_begun).map(|open| open.0).collect();
                let (noun, verb) =
                    if shares.len() == 1 { ("share", "is") } else { ("shares", "are") };
                (!shares.is_empty())
                    .then(|| format!("{noun} {} of {count} {verb} {state}", share_list(&shares)))
            };
            Vec::from_iter(named("missing", false).into_iter().chain(named("unfinished", true)))
                .join(", and ")
        };
        let splits: Vec<String> =
            self.splits.iter().filter(|&&count| count > 1).map(of_split).collect();
        let damage =
            self.notes_on_damage().into_iter().map(|note| format!(" {note}")).collect::<String>();
        match splits.is_empty() {
            true => format!("run it again to go on from where it stopped.{damage}"),
            false => format!("{}.{damage}", splits.join("; or else ")),
        }
    }
}

/// The writer of one share's checkpoints.
pub(in crate::simulate) struct Checkpoints<'a> {
    folder: &'a Folder,
    prefix: String,
    builds: Vec<String>,
    /// The files that the next makes needless.
    superseded: Vec<PathBuf>,
    start: Instant,
    due: Instant,
}

impl<'a> Checkpoints<'a> {
    /// Whatever it is given to save must include the books that were `recovered`.
    pub(in crate::simulate) fn new(
        folder: &'a Folder,
        outline: &Outline,
        shard: Shard,
        recovered: &Recovered,
    ) -> Result<Self, SimulateError> {
        let progress = folder.progress();
        fs::create_dir_all(&progress).map_err(SimulateError::io("create", &progress))?;
        StagedFile::sweep(&progress);
        let (index, count, replicates) = (shard.index(), shard.count(), outline.extent.replicates);
        let (prefix, start) = (format!("{index}-of-{count}.{replicates}"), Instant::now());
        let (builds, superseded) =
            (recovered.builds.iter().cloned().collect(), recovered.own.clone());
        Ok(Self { folder, prefix, builds, superseded, start, due: start + SHORTEST_WAIT })
    }

    pub(in crate::simulate) fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub(in crate::simulate) fn save(
        &mut self,
        books: impl Iterator<Item = impl Borrow<Vec<Ledger>>>,
    ) -> Result<(), SimulateError> {
        let began = Instant::now();
        let unique = RandomState::new().hash_one((std::process::id(), SystemTime::now()));
        let path = self.folder.progress().join(format!("{}.{unique:016x}.jsonl", self.prefix));
        write(&path, StagedFile::commit, |out| {
            for (setting, ledgers) in books.enumerate() {
                if ledgers.borrow().iter().any(|ledger| !ledger.runs().is_empty()) {
                    let (study, builds) = (self.folder.id.clone(), self.builds.clone());
                    seal(out, &Record::new(study, builds, setting, ledgers.borrow()))?;
                }
            }
            Ok(())
        })?;
        // The new name must reach the disk before the old ones leave it. Not every system can ask.
        let _ = File::open(self.folder.progress()).and_then(|folder| folder.sync_all());
        for old in std::mem::replace(&mut self.superseded, vec![path]) {
            // Another process may have removed it, and one that stays does no harm.
            let _ = fs::remove_file(old);
        }
        // A kill then costs a twentieth of the work at most, and saving a hundredth.
        let wait = (self.start.elapsed() / 20).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        self.due = Instant::now() + wait.max(100 * began.elapsed());
        Ok(())
    }
}

/// The share and the study's replicates, from a name such as `0-of-4.1000.<unique>.jsonl`.
fn parse_name(name: &str) -> Option<(Shard, u64)> {
    let mut parts = name.strip_suffix(".jsonl")?.split('.');
    Some((parts.next()?.replace("-of-", "/").parse().ok()?, parts.next()?.parse().ok()?))
}
