//! Submitting a study to Slurm.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

use anyhow::{Context, bail, ensure};
use serde::Serialize;
use sparsebound::report::printable;
use sparsebound::simulate::{Shard, share_list};

use crate::files::Outputs;

/// The script of every job. Paths reach it as arguments, so none is ever read as shell code.
const SCRIPT: &str = r#"#!/bin/sh
# Usage: job.sh SHARES COMMAND...  In an array, the command is given this task's share.
shares=$1
shift
export RAYON_NUM_THREADS="${SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}"
[ "$shares" = 0 ] && exec "$@"
# Each attempt goes on from the last checkpoint, as does a task that Slurm requeues.
for attempt in 1 2 3; do
    "$@" --shard "$SLURM_ARRAY_TASK_ID/$shares"
    status=$?
    case $status in 0 | 130 | 143) break ;; esac
    echo "Attempt $attempt ended with status $status." >&2
done
exit "$status"
"#;

/// How to submit.
pub(super) struct Sbatch {
    pub(super) first: Shard,
    options: Vec<OsString>,
    threads: Option<u16>,
}

/// What was submitted.
#[derive(Serialize)]
pub(super) struct Submission {
    array_job: u64,
    merge_job: u64,
    /// Those that had work left.
    shares: Vec<u64>,
    share_count: u64,
    folder: String,
    notes: [String; 0],
}

impl Sbatch {
    pub(super) fn new(
        shares: u64,
        options: Vec<OsString>,
        threads: Option<u16>,
    ) -> anyhow::Result<Self> {
        let is_ours = |option: &&OsString| {
            let text = option.to_string_lossy();
            ["-a", "--array", "--wrap"].iter().any(|ours| text.starts_with(ours))
        };
        if let Some(option) = options.iter().find(is_ours) {
            bail!(
                "sbatch cannot be given {}, since --slurm makes the array and its script",
                option.display()
            );
        }
        Ok(Self { first: Shard::new(0, shares)?, options, threads })
    }

    /// Submits an array of these `shares` of the study in `folder`, and then its merge.
    pub(super) fn submit(&self, folder: &Path, shares: Vec<u64>) -> anyhow::Result<Submission> {
        let folder = path::absolute(folder)?;
        let jobs = folder.join("slurm");
        fs::create_dir_all(&jobs).with_context(|| format!("cannot create {}", jobs.display()))?;
        let script = Outputs::default().open("--slurm", Some(&jobs.join("job.sh")))?;
        script.save_text(|| SCRIPT.into())?;

        let (share_count, program) = (self.first.count(), this_program()?);
        let job = |name: &str, log: &str, last: String, shares: u64| {
            let mut sbatch = Command::new("sbatch");
            if let Some(name) = std::env::var_os(crate::OWN_VARIABLE) {
                sbatch.env_remove(name).env_remove(crate::OWN_VARIABLE);
            }
            sbatch.args([
                &format!("--job-name=sparsebound-{name}"),
                "--requeue",
                "--open-mode=append",
            ]);
            sbatch.args(output_option(&jobs, log));
            sbatch.args(self.threads.map(|threads| format!("--cpus-per-task={threads}")));
            // The later of two options wins.
            sbatch.args(&self.options).args(["--parsable", &last]).arg(jobs.join("job.sh"));
            sbatch.arg(shares.to_string()).args(&program).arg(name).arg(&folder);
            submit(sbatch)
        };
        let array = format!("--array={}", share_list(&shares));
        let array_job = job("simulate", "share-%a.log", array, share_count)?;
        // However the array ends, so that the merge can name what is missing.
        let merge_job = job("merge", "merge.log", format!("--dependency=afterany:{array_job}"), 0)
            .with_context(|| format!("job {array_job} was submitted, but not its merge, so run `sparsebound merge` when it ends"))?;
        Ok(Submission {
            array_job,
            merge_job,
            shares,
            share_count,
            folder: folder.display().to_string(),
            notes: [],
        })
    }
}

/// The option that puts the log with this pattern for a name in `folder`. Slurm has no way to write
/// a backslash there, so such a folder leaves the logs in their usual place.
fn output_option(folder: &Path, pattern: &str) -> Option<String> {
    let folder = folder.to_str().filter(|folder| !folder.contains('\\'))?;
    Some(format!("--output={}/{pattern}", folder.replace('%', "%%")))
}

/// Runs `sbatch`, and gives the number of the job.
fn submit(mut sbatch: Command) -> anyhow::Result<u64> {
    let output = sbatch.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output = output.context("cannot run sbatch, which --slurm needs")?;
    ensure!(output.status.success(), "sbatch failed ({})", output.status);
    // It prints the number, and after a semicolon any cluster.
    let text = String::from_utf8_lossy(&output.stdout);
    let number = text.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok());
    number.with_context(|| format!("sbatch gave no job number: {:?}", text.trim()))
}

/// The words that start this program from any folder: its path or, if an interpreter runs it, the
/// interpreter's with the script or module.
fn this_program() -> anyhow::Result<Vec<OsString>> {
    let is_own =
        |word: &OsStr| word == "simulate" || word.as_encoded_bytes().starts_with(b"--threads");
    let words: Vec<OsString> = env::args_os().take_while(|word| !is_own(word)).collect();
    if words.len() == env::args_os().len() {
        // The command was called from within another program, which must not be run again.
        return Ok(vec!["sparsebound".into()]);
    } else if words.len() <= 1 {
        return Ok(vec![env::current_exe().context("cannot find this program's path")?.into()]);
    }
    let rooted = |word: OsString| match Path::new(&word) {
        file if file.is_file() => path::absolute(file).map(PathBuf::into_os_string),
        _ => Ok(word),
    };
    Ok(words.into_iter().map(rooted).collect::<Result<_, _>>()?)
}

impl fmt::Display for Submission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { array_job, merge_job, share_count, .. } = self;
        let shares = share_list(&self.shares);
        writeln!(
            f,
            "Submitted job {array_job} for shares {shares} of {share_count}, and job {merge_job} to merge them."
        )?;
        writeln!(f, "The results will be in {}.", printable(&self.folder))
    }
}
