//! Spreads reading over the machine's cores. Each thread has the repository open for itself.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use super::Repo;
use crate::base::error::Result;

/// How many items a thread takes at a time. Neighbours tend to read the same objects.
const BATCH: usize = 32;
/// More would gain little, since they share each pack's lock.
const MAX_THREADS: usize = 8;
/// As much as the main thread has, so that a document may nest as deeply on any of them.
const STACK: usize = 8 << 20;

/// What `read` makes of each of `items`, in their order, or else its first error. It must not write.
pub fn read_in_parallel<'a, T: Sync, R: Send>(
    repo: &Repo,
    items: &'a [T],
    read: impl Fn(&Repo, &'a T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results = Vec::from_iter(items.iter().map(|_| None));
    let waiting = Mutex::new(items.chunks(BATCH).zip(results.chunks_mut(BATCH)));
    let next_batch = || waiting.lock().ok()?.next();
    let work = |repo: &Repo| {
        while let Some((items, results)) = next_batch() {
            for (item, result) in items.iter().zip(results) {
                *result = Some(read(repo, item));
            }
        }
    };

    let mut copies = Vec::new();
    for _ in 1..thread_count(repo, items.len())? {
        copies.push(repo.open_again()?);
    }

    thread::scope(|scope| {
        for copy in copies {
            // A thread that cannot be started leaves its share to the others.
            let thread = thread::Builder::new().stack_size(STACK);
            let _ = thread.spawn_scoped(scope, || work(&Repo::new(copy)));
        }
        work(repo);
    });
    results.into_iter().map_while(|result| result).collect()
}

fn thread_count(repo: &Repo, items: usize) -> Result<usize> {
    // A partial clone fetches what it lacks, and may ask for a password to do so.
    if items <= BATCH || repo.config()?.is_partial_clone() {
        return Ok(1);
    }

    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    Ok(cores.min(items.div_ceil(BATCH)).min(MAX_THREADS))
}
