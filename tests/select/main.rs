//! Ensembles, the search for the best model, intervals and derivatives.

mod derivatives;
mod ensemble;
mod free_runs;
mod intervals;
#[cfg(feature = "plot")]
mod report;
mod search;
mod series;
#[path = "../support/mod.rs"]
mod support;

use shallownet::prelude::*;

/// A short automatic search.
fn quick(kind: Network) -> Search<'static> {
    Search::auto(kind.seed(1)).effort(0.02)
}

/// A first-order lag behind a saturation, with a dead time of three steps and a little noise.
fn plant(steps: usize) -> support::Pair {
    let (x, mut t) = (support::uniform((steps, 1), 4), Array2::<f64>::zeros((steps, 1)));
    for step in 3..steps {
        t[[step, 0]] = 0.6 * t[[step - 1, 0]] + (2.0 * x[[step - 3, 0]]).tanh();
    }
    (x, t + 0.02 * support::uniform((steps, 1), 5))
}
