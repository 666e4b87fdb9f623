//! A finished training, and what can be asked of it.

use std::sync::{Arc, Mutex, OnceLock};

use serde::Deserialize;
use serde_json::{Value, json};
use shallownet::ndarray::{Array2, ArrayView2, Axis, s};
use shallownet::plot::TitledFigure;
use shallownet::{Ensemble, Loop, Network};
use shallownet_cli::{Data, Fit, Found, Tables, Test};

use super::program::program;
use super::request::Request;
use super::routes::Fault;
use super::session::{Session, lock};

/// The share of targets that the intervals of a trial hold.
const LEVEL: f64 = 0.95;

pub enum Outcome {
    Trained(Box<Fit>),
    Found(Box<Found>),
}

pub struct Run {
    pub number: usize,
    pub model: Ensemble,
    outcome: Outcome,
    /// The part of the description that never changes.
    facts: Value,
    figures: OnceLock<Result<Vec<TitledFigure>, Fault>>,
    tested: Mutex<Option<Arc<Tested>>>,
}

/// The latest additional test.
pub struct Tested {
    pub test: Test,
    pub figures: Vec<TitledFigure>,
}

/// Values that were typed in, encoded: a row of inputs after any rows of the past.
#[derive(Deserialize)]
pub struct Trial {
    inputs: Vec<Vec<f64>>,
    past_targets: Vec<Vec<f64>>,
}

impl Run {
    pub fn new(
        asked: Request,
        tables: &Tables,
        outcome: Outcome,
        progress: Value,
    ) -> Result<Self, Fault> {
        let (summary, model) = match &outcome {
            Outcome::Trained(fit) => (fit.summary(), fit.model()?),
            Outcome::Found(found) => (found.summary(), found.choice.model.clone()),
        };
        let stopped = summary.stop == "cancelled";
        // A limit on the epochs stops where the user did, unless there were several stages.
        let exact = !stopped || summary.auto.is_some() || summary.feedback != Some(Loop::Closed);
        let mut repeat = asked.clone();
        if let Some(seed) = summary.seed {
            repeat = repeat.with("seed", seed);
        }
        if stopped && let Outcome::Found(found) = &outcome {
            let limit = format!("stop_after={}", found.choice.candidates.len());
            repeat.options.push(("set".into(), Some(limit)));
        } else if stopped && exact {
            repeat = repeat.with("epochs", summary.epochs);
        }
        let mut run = Self {
            number: 0,
            model,
            outcome,
            facts: Value::Null,
            figures: OnceLock::new(),
            tested: None.into(),
        };
        run.facts = json!({
            "request": asked,
            "summary": summary,
            "progress": progress,
            "trial": run.trial_form()?,
            "command": repeat.shell_command(),
            "program": program(&repeat, &repeat.settings()?, tables, &run)?,
            "exact": exact,
        });
        Ok(run)
    }

    pub fn numbered(self, number: usize) -> Self {
        Self { number, ..self }
    }

    /// A network that shows the model's columns, loop and longest delay.
    pub fn net(&self) -> &Network {
        self.model.first()
    }

    pub fn data(&self) -> &Data {
        match &self.outcome {
            Outcome::Trained(fit) => &fit.data,
            Outcome::Found(found) => &found.data,
        }
    }

    pub fn report(&self) -> shallownet_cli::Result<String> {
        match &self.outcome {
            Outcome::Trained(fit) => fit.report(),
            Outcome::Found(found) => found.report(),
        }
    }

    pub fn describe(&self) -> Value {
        let mut description = self.facts.clone();
        description["number"] = json!(self.number);
        description["tested"] = json!(self.tested().map(|tested| {
            json!({ "files": tested.test.data.files(), "summary": tested.test.summary })
        }));
        description
    }

    pub fn figures(&self) -> Result<&[TitledFigure], Fault> {
        let figures = self.figures.get_or_init(|| match &self.outcome {
            Outcome::Trained(fit) => Ok(fit.figures()?),
            Outcome::Found(found) => Ok(found.figures()?),
        });
        figures.as_deref().map_err(Fault::clone)
    }

    pub fn tested(&self) -> Option<Arc<Tested>> {
        lock(&self.tested).clone()
    }

    /// Scores the model on other files, and describes the run anew.
    pub fn test(&self, session: &Session, request: &Request) -> Result<Value, Fault> {
        let settings = request.settings()?.data;
        let tables = session.tables(request, &settings)?;
        let test = shallownet_cli::test(&self.model, &tables, &settings)?;
        *lock(&self.tested) = Some(Arc::new(Tested { figures: test.figures()?, test }));
        Ok(self.describe())
    }

    /// The columns, their training ranges, and the last rows of the data that have every value.
    fn trial_form(&self) -> Result<Value, Fault> {
        let (net, data) = (self.net(), self.data());
        let (x, t, depth) = (data.inputs(), data.targets(), net.graph().depth());
        let is_full = |row: usize| x.row(row).iter().chain(t.row(row)).all(|value| !value.is_nan());
        let last = (depth..t.nrows()).rfind(|&last| (last - depth..=last).all(is_full));
        let last = last.unwrap_or(t.nrows() - 1);
        let rows = |table: ArrayView2<f64>| {
            let window = table.slice(s![last.saturating_sub(depth)..=last, ..]);
            Vec::from_iter(window.rows().into_iter().map(|row| row.to_vec()))
        };
        Ok(json!({
            "schema": data.schema(),
            "inputs": rows(x.view()),
            "targets": rows(t.view()),
            "input_ranges": self.model.input_ranges()?,
            "target_ranges": net.output_scaler()?.ranges(),
        }))
    }

    pub fn try_inputs(&self, trial: &Trial) -> Result<Value, Fault> {
        let (schema, model) = (self.data().schema(), &self.model);
        let table = |rows: &[Vec<f64>], shape| {
            Array2::from_shape_vec(shape, rows.concat()).map_err(|error| Fault::new(400, error))
        };
        let depth = self.net().graph().depth();
        let x = table(&trial.inputs, (depth + 1, schema.input_width()))?;
        let t = table(&trial.past_targets, (depth, schema.target_width()))?;
        let (y, interval) = match self.net().graph().is_dynamic() {
            true => {
                let (past, now) = x.view().split_at(Axis(0), depth);
                (model.forecast((past, &t), now)?.y, None)
            }
            // A classifier has no intervals, nor has a model with too few samples to calibrate them.
            false => (model.sim(&x)?, model.interval(&x, LEVEL).ok()),
        };
        let interval = interval.map(|own| [own.lower, own.upper].map(|end| end.row(0).to_vec()));
        Ok(json!({ "outputs": y.row(0).to_vec(), "interval": interval }))
    }
}
