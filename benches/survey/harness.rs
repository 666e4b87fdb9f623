//! Times each row of the survey at its three sizes, and measures its memory.

use std::hint::black_box;

use peak_alloc::PeakAlloc;

use crate::workloads::{arguments, best_seconds};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// A small size, a large one, and ten times that.
pub type Sizes = [usize; 3];

pub struct Survey {
    /// Prints the rows' names and sizes, and runs nothing.
    list: bool,
    /// Runs the middle size alone.
    large: bool,
    /// Only rows whose name holds one of these run.
    filters: Vec<String>,
}

impl Survey {
    pub fn from_arguments() -> Self {
        let (flags, filters): (Vec<_>, _) =
            arguments().into_iter().partition(|word| word.starts_with("--"));
        let has = |flag: &str| flags.iter().any(|own| own == flag);
        Self { list: has("--list"), large: has("--large"), filters }
    }

    /// Times one call of the job that `prepare` makes for each size. `name` ends with what the
    /// size counts, as in "Read CSV, 20 columns: rows".
    pub fn row<T, Job: FnMut() -> T>(
        &self,
        name: &str,
        sizes: Sizes,
        prepare: impl Fn(usize) -> Job,
    ) {
        self.row_of_units(name, sizes, |size| {
            let mut job = prepare(size);
            move || {
                black_box(job());
                1
            }
        });
    }

    /// The same for a job that returns how many units of work it did, such as epochs.
    pub fn row_of_units<Job: FnMut() -> usize>(
        &self,
        name: &str,
        sizes: Sizes,
        prepare: impl Fn(usize) -> Job,
    ) {
        if !self.filters.is_empty() && !self.filters.iter().any(|word| name.contains(word)) {
            return;
        }
        for &size in if self.large { &sizes[1..2] } else { &sizes } {
            if self.list {
                println!("{name}\t{size}");
                continue;
            }
            let mut job = prepare(size);
            let before = HEAP.current_usage();
            HEAP.reset_peak_usage();
            let seconds = best_seconds(0.15, &mut job);
            println!("{name}\t{size}\t{seconds:.3e} s\t{} bytes", HEAP.peak_usage() - before);
        }
    }
}
