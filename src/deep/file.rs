//! The file of a deep network: versioned JSON that reloads to the same bits.

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::layer::{DeepLayer, Kind};
use super::network::{DeepNetwork, dlnetwork};
use super::observations::Scaling;
use crate::error::{Error, Result};
use crate::file::{damaged, parse_model, read_text, write_atomically};

const FORMAT: &str = "shallownet-deep";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct DeepFile {
    format: String,
    version: u64,
    layers: Vec<Kind>,
    #[serde(deserialize_with = "Option::deserialize")]
    trained: Option<Trained>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Trained {
    input: Scaling,
    response: Scaling,
    /// A mean and a variance for each normalised channel.
    statistics: Vec<[f32; 2]>,
    learnables: Vec<f32>,
}

/// # Model files
impl DeepNetwork {
    /// Writes the network as JSON. If that fails, any file already at `path` is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, self.to_json()?.as_bytes())
    }

    /// Reads what [`save`](Self::save) wrote, to the bit.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&read_text(path.as_ref())?, Some(path.as_ref()))
    }

    /// The text that [`save`](Self::save) writes.
    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(self).map_err(|error| damaged(None, error))? + "\n")
    }

    /// The reverse of [`to_json`](Self::to_json).
    pub fn from_json(text: &str) -> Result<Self> {
        Self::parse(text, None)
    }

    fn parse(text: &str, path: Option<&Path>) -> Result<Self> {
        Self::from_file(parse_model(text, path, FORMAT, VERSION)?)
            .map_err(|error| damaged(path, error))
    }

    fn from_file(DeepFile { format, version, layers, trained }: DeepFile) -> Result<Self> {
        if (format.as_str(), version) != (FORMAT, VERSION) {
            let reason = format!("expected {FORMAT} {VERSION}, found {format} {version}");
            return Err(Error::option("format", reason));
        }
        let mut net = dlnetwork(layers.into_iter().map(DeepLayer::new))?;
        let Some(Trained { input, response, statistics, learnables }) = trained else {
            return Ok(net);
        };
        net.set_learnables(&learnables)?;
        let softmax = net.plan.ends_in_softmax();
        let state = net.state_mut();
        let fits = |found: &Scaling, blank: &Scaling| {
            [found.centres.len(), found.units.len()] == [blank.units.len(); 2]
                && found.centres.iter().all(|centre| centre.is_finite())
                && found.units.iter().all(|&unit| unit.is_normal() && unit > 0.0)
        };
        if !fits(&input, &state.input)
            || !fits(&response, &state.response)
            || (softmax && response != state.response)
        {
            return Err(Error::network("its scaling does not suit its layers"));
        }
        let possible =
            |&[mean, variance]: &[f32; 2]| (mean + variance).is_finite() && variance >= 0.0;
        if statistics.len() != state.statistics.len() || !statistics.iter().all(possible) {
            return Err(Error::network("its means and variances do not suit its layers"));
        }
        (state.input, state.response, state.statistics) = (input, response, statistics);
        Ok(net)
    }
}

impl Serialize for DeepNetwork {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let trained = self.trained().ok().zip(self.learnables().ok()).map(|(state, learnables)| {
            let (input, response) = (state.input.clone(), state.response.clone());
            Trained { input, response, statistics: state.statistics.clone(), learnables }
        });
        let layers = self.plan.layers.iter().map(|placed| placed.layer.kind).collect();
        DeepFile { format: FORMAT.into(), version: VERSION, layers, trained }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for DeepNetwork {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_file(DeepFile::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
