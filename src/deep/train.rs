//! `trainnet`: the epochs, validation and the choice of the weights to keep.

use std::time::Instant;

use ndarray::{ArrayRef, Dimension};

use super::batch::Batch;
use super::info::{TrainingInfo, Validation};
use super::layer::{InputScaling, Kind};
use super::loss::{Loss, Losses};
use super::network::DeepNetwork;
use super::observations::{Labelled, Scaling};
use super::options::TrainingOptions;
use super::plan::Plan;
use super::predictor::Predictor;
use super::state::State;
use crate::data::random::{Purpose, Random};
use crate::error::{DeepError, Error, Result};
use crate::train::run::DIVERGED;
use crate::train::update::Updater;
use crate::train::{Epoch, SampleOrder, Stop};

/// The share that a batch has in the running statistics of batch normalisation.
const FRESH: f32 = 0.1;

/// Trains `net` on the inputs `x` and the targets `t`, and returns the trained copy.
///
/// An untrained network gets fresh weights, and its scaling from this data. A trained one goes on
/// from where it is. With validation data the weights of the lowest validation loss are returned,
/// and else the last. Check [`TrainingInfo::stop`] for [`Stop::Diverged`].
pub fn trainnet(
    x: &ArrayRef<f32, impl Dimension>,
    t: &ArrayRef<f32, impl Dimension>,
    net: &DeepNetwork,
    loss: Loss,
    options: TrainingOptions,
) -> Result<(DeepNetwork, TrainingInfo)> {
    let started = Instant::now();
    let data = Labelled::new(&net.plan, x.view().into_dyn(), t.view().into_dyn())?;
    train(net, &data, loss, options, started)
}

fn train(
    net: &DeepNetwork,
    data: &Labelled,
    loss: Loss,
    mut options: TrainingOptions,
    started: Instant,
) -> Result<(DeepNetwork, TrainingInfo)> {
    let plan = &*net.plan;
    options.check()?;
    loss.check(plan, data)?;
    let validation = options.validation.take().map(|[x, t]| {
        let data = Labelled::new(plan, x, t)?;
        loss.check(plan, &data).map(|()| data)
    });
    let validation = validation.transpose().map_err(|error| DeepError::Validation(error.into()))?;
    let batches = data.len().div_ceil(options.batch_size);
    let size = data.len().div_ceil(batches);
    let seed = options.seed.unwrap_or_else(Random::fresh_seed);
    let state = net.trained().cloned().unwrap_or_else(|_| first_state(plan, data, &options, seed));
    let batch = Batch::new(plan, &state, loss, size, options.threads, options.memory_limit)?;
    let info = TrainingInfo {
        solver: options.rule.solver,
        loss,
        seed,
        batches: Vec::new(),
        validations: Vec::new(),
        epochs: Vec::new(),
        kept_iteration: 0,
        validation: None,
        stop: Stop::Epochs { epochs: options.epochs },
        seconds: 0.0,
    };
    let mut run = Run {
        best: Best { state: state.clone(), loss: f64::INFINITY, iteration: 0, failures: 0 },
        updater: Updater::new(options.rule, plan.stored),
        dropout: Random::new(seed, Purpose::Shuffle, 1),
        first_loss: None,
        plan,
        data,
        validation: validation.as_ref(),
        batches,
        batch,
        state,
        info,
    };
    let mut order =
        SampleOrder::new(data.len(), options.shuffle, Random::new(seed, Purpose::Shuffle, 0));
    run.validate(&options);
    while run.info.epochs.len() < options.epochs {
        if let Err(stop) = run.epoch(order.next_epoch(), &mut options, started) {
            run.info.stop = stop;
            break;
        }
    }
    if run.info.batches.is_empty() && options.epochs > 0 {
        return Err(Error::StartOverflows);
    }
    run.conclude(order.next_epoch(), &options);
    run.info.seconds = started.elapsed().as_secs_f64();
    Ok((DeepNetwork::new(net.plan.clone(), Some(run.state)), run.info))
}

fn first_state(plan: &Plan, data: &Labelled, options: &TrainingOptions, seed: u64) -> State {
    let mut state = State::initial(plan, seed);
    let spread = (plan.scaling == InputScaling::ZScore).then_some(1.0);
    let (channels, centred) = (state.input.units.len(), plan.scaling != InputScaling::None);
    state.input = Scaling::fit(&data.x, channels, centred, spread);

    // Outputs that are bounded, or not negative, are so in the user's units too.
    let passes = |kind: &Kind| {
        matches!(kind, Kind::Dropout { .. } | Kind::AveragePooling(_) | Kind::MaxPooling(_))
    };
    let last = plan.layers.iter().rev().map(|layer| layer.layer.kind).find(|kind| !passes(kind));
    if options.scale_responses && !matches!(last, Some(Kind::Tanh | Kind::Sigmoid | Kind::Softmax))
    {
        let (channels, centred) = (state.response.units.len(), last != Some(Kind::Relu));
        state.response = Scaling::fit(&data.t, channels, centred, Some(options.deviation()));
    }
    state
}

/// The state of the lowest validation loss or, without validation, that which began the best epoch.
struct Best {
    state: State,
    loss: f64,
    iteration: usize,
    failures: usize,
}

impl Best {
    fn offer(&mut self, state: &State, loss: f64, iteration: usize) {
        if loss < self.loss {
            *self = Self { state: state.clone(), loss, iteration, failures: 0 };
        } else {
            self.failures += 1;
        }
    }
}

struct Run<'a, 'b, 'c> {
    plan: &'a Plan,
    data: &'a Labelled<'b>,
    validation: Option<&'a Labelled<'c>>,
    /// The batches of an epoch.
    batches: usize,
    batch: Batch<'a>,
    state: State,
    updater: Updater<f32>,
    dropout: Random,
    first_loss: Option<f64>,
    best: Best,
    info: TrainingInfo,
}

impl Run<'_, '_, '_> {
    /// Deals the samples into batches whose sizes differ by at most one.
    fn deal(order: &[usize], batches: usize) -> impl Iterator<Item = &[usize]> {
        let (size, larger) = (order.len() / batches, order.len() % batches);
        let (first, rest) = order.split_at(larger * (size + 1));
        first.chunks(size + 1).chain(rest.chunks(size))
    }

    fn epoch(
        &mut self,
        order: &[usize],
        options: &mut TrainingOptions,
        started: Instant,
    ) -> Result<(), Stop> {
        let done = self.info.epochs.len();
        let rate = options.schedule.rate(options.rate, done, options.epochs);
        let mut epoch = Epoch { index: done + 1, rate: Some(rate), ..Epoch::default() };
        let (start, mut sum, mut samples) = (self.state.clone(), Losses::default(), 0.0);
        let mut outcome = Ok(());
        for picked in Self::deal(order, self.batches) {
            let losses;
            (losses, epoch.gradient) =
                self.step(picked, rate, options).ok_or(Stop::Diverged { epoch: epoch.index })?;
            sum.add(losses, picked.len() as f64);
            samples += picked.len() as f64;
            let iteration = self.info.batches.len();
            if iteration.is_multiple_of(options.frequency)
                || iteration == options.epochs.saturating_mul(self.batches)
            {
                epoch.validation = self.validate(options);
                let Best { failures: checks, iteration, .. } = self.best;
                if options.patience.is_some_and(|patience| checks >= patience) {
                    let best_epoch = iteration.div_ceil(self.batches);
                    outcome = Err(Stop::Validation { checks, best_epoch });
                    break;
                }
            }
        }
        match self.validation {
            Some(_) => epoch.failures = self.best.failures,
            None => self.best.offer(&start, sum.training / samples, done * self.batches),
        }
        (epoch.train, epoch.seconds) = (sum.user / samples, started.elapsed().as_secs_f64());
        self.info.epochs.push(epoch);
        if (options.observer)(&epoch).is_break() {
            outcome.and(Err(Stop::Cancelled))
        } else {
            outcome
        }
    }

    /// Returns the batch's losses and the length of its gradient, unless they have blown up.
    fn step(
        &mut self,
        picked: &[usize],
        rate: f64,
        options: &TrainingOptions,
    ) -> Option<(Losses, f64)> {
        let losses = self.batch.differentiate(&self.state, self.data, picked, &mut self.dropout);
        let Batch { gradient, statistics, .. } = &mut self.batch;
        let length = self.state.penalise(self.plan, options.l2 as f32, gradient);
        let first = *self.first_loss.get_or_insert(losses.training);
        let sound = losses.training <= DIVERGED * first.max(1.0)
            && (length + losses.user).is_finite()
            && statistics.as_flattened().iter().all(|value| value.is_finite());
        if !sound {
            return None;
        }
        let threshold = options.longest_gradient();
        if length > threshold {
            gradient.iter_mut().for_each(|slope| *slope *= (threshold / length) as f32);
        }
        self.updater.apply(&mut self.state.stored, gradient, rate);
        self.info.batches.push(losses.user);
        // The first batches are averaged, so that nothing remains of the starting values.
        let fresh = FRESH.max(1.0 / self.info.batches.len() as f32);
        let running = self.state.statistics.as_flattened_mut();
        running
            .iter_mut()
            .zip(statistics.as_flattened())
            .for_each(|(old, new)| *old += fresh * (new - *old));
        Some((losses, length))
    }

    fn validation_loss(&self, state: &State, options: &TrainingOptions) -> Option<Losses> {
        let data = self.validation?;
        let y = Predictor::default().outputs(self.plan, state, &data.x, options.threads);
        Some(self.info.loss.mean(&y, data.t.values(), &state.response.units))
    }

    fn validate(&mut self, options: &TrainingOptions) -> Option<f64> {
        let (losses, iteration) =
            (self.validation_loss(&self.state, options)?, self.info.batches.len());
        self.best.offer(&self.state, losses.training, iteration);
        let loss = Some(losses.user).filter(|loss| loss.is_finite())?;
        self.info.validations.push(Validation { iteration, loss });
        Some(loss)
    }

    /// Leaves the state to return in `state`.
    fn conclude(&mut self, order: &[usize], options: &TrainingOptions) {
        let iteration = self.info.batches.len();
        if !self.state.stored.iter().all(|weight| weight.is_finite()) {
            self.info.stop = Stop::Diverged { epoch: iteration.div_ceil(self.batches) };
        }
        let diverged = matches!(self.info.stop, Stop::Diverged { .. });
        if !diverged && self.info.validations.last().is_some_and(|last| last.iteration < iteration)
        {
            self.validate(options);
        }
        let best = (self.best.state.clone(), self.best.iteration);
        let candidates = match (self.state.clone(), iteration) {
            _ if diverged => vec![best],
            last if self.validation.is_none() || options.keep_last || best.1 == iteration => {
                vec![last]
            }
            // The last weights may have lost only through their running statistics.
            last => vec![best, last],
        };
        let mut trials = Vec::new();
        for (running, iteration) in candidates {
            for state in self.with_statistics_of(&running, order).into_iter().chain([running]) {
                let losses = self.validation_loss(&state, options);
                trials.push((losses.filter(|losses| losses.user.is_finite()), state, iteration));
            }
        }
        // Of equals the first is taken, so without validation it is the settled statistics.
        let loss = |losses: Option<Losses>| losses.map_or(f64::INFINITY, |losses| losses.training);
        let chosen = trials.into_iter().min_by(|a, b| loss(a.0).total_cmp(&loss(b.0)));
        let losses;
        (losses, self.state, self.info.kept_iteration) = chosen.expect("there is a candidate");
        self.info.validation = losses.map(|losses| losses.user);
    }

    /// `state` with the statistics of all the samples in place of the running ones, which lag
    /// behind the weights.
    fn with_statistics_of(&mut self, state: &State, order: &[usize]) -> Option<State> {
        if self.plan.statistics == 0 {
            return None;
        }
        let mut moments = vec![[0.0; 2]; self.plan.statistics];
        for picked in Self::deal(order, self.batches) {
            self.batch.measure(state, self.data, picked);
            let share = picked.len() as f64 / order.len() as f64;
            for (sums, batch) in moments.iter_mut().zip(&self.batch.statistics) {
                let [mean, variance] = batch.map(f64::from);
                *sums = [sums[0] + share * mean, sums[1] + share * (variance + mean * mean)];
            }
        }
        let pooled = |&[mean, square]: &[f64; 2]| {
            [mean as f32, (square - mean * mean).clamp(0.0, f64::INFINITY) as f32]
        };
        let statistics: Vec<_> = moments.iter().map(pooled).collect();
        let finite = statistics.as_flattened().iter().all(|value| value.is_finite());
        finite.then(|| State { statistics, ..state.clone() })
    }
}
