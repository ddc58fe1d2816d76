//! Spreads reading over the machine's cores. Each thread has the repository open for itself.

use std::num::NonZero;
use std::sync::Mutex;
use std::{panic, thread};

use super::Repo;
use crate::base::error::Result;

/// How many items a thread takes at a time. Neighbours tend to read the same objects.
const BATCH: usize = 32;
/// More would gain little, since they share each pack's lock.
const MAX_THREADS: usize = 8;
/// As much as the main thread has, so that a document may nest as deeply on any of them.
const STACK: usize = 8 << 20;

/// What `read` makes of each of `items`, in their order. It must not write.
pub fn read_in_parallel<'a, T: Sync, R: Send>(
    repo: &Repo,
    items: &'a [T],
    read: impl Fn(&Repo, &'a T) -> R + Sync,
) -> Result<Vec<R>> {
    let waiting = Mutex::new(items.chunks(BATCH).enumerate());
    let next_batch = || waiting.lock().ok()?.next();
    let work = |repo: &Repo| {
        let mut done = Vec::new();
        while let Some((position, batch)) = next_batch() {
            let results = batch.iter().map(|item| read(repo, item));
            done.push((position, Vec::from_iter(results)));
        }
        done
    };

    let mut copies = Vec::new();
    for _ in 1..thread_count(repo, items.len())? {
        copies.push(repo.open_again()?);
    }

    let mut done = thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let mut threads = Vec::new();
        for copy in copies {
            let thread = thread::Builder::new().stack_size(STACK);
            threads.extend(thread.spawn_scoped(scope, || work(&Repo::new(copy))));
        }

        let mut done = work(repo);
        for thread in threads {
            done.extend(
                thread
                    .join()
                    .unwrap_or_else(|cause| panic::resume_unwind(cause)),
            );
        }
        done
    });

    done.sort_unstable_by_key(|(position, _)| *position);
    Ok(done.into_iter().flat_map(|(_, results)| results).collect())
}

fn thread_count(repo: &Repo, items: usize) -> Result<usize> {
    // A partial clone fetches what it lacks, and may ask for a password to do so.
    if items <= BATCH || repo.config()?.is_partial_clone() {
        return Ok(1);
    }

    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    Ok(cores.min(items.div_ceil(BATCH)).min(MAX_THREADS))
}
