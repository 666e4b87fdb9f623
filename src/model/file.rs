//! The model file: versioned JSON that reloads to the same bits.

use std::path::Path;

use ndarray::{Array2, Axis, aview1};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ensemble::{Calibration, Ensemble};
use super::fitted::Fitted;
use super::network::Network;
use super::settings::Settings;
use crate::data::{Scaler, Schema, Split};
use crate::error::{Error, Result};
use crate::file::{damaged, parse_model, read_text, write_atomically};
use crate::graph::Graph;

const FORMAT: &str = "shallownet";
/// Version 2 only adds optional fields. A file that has none of them is still of version 1.
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelFile {
    format: String,
    version: u64,
    schema: Option<Schema>,
    /// A single network is a list of one.
    members: Vec<Member>,
    calibration: Option<Calibration>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Member {
    name: String,
    graph: Graph,
    settings: Settings,
    seed: Option<u64>,
    restarts: u32,
    trainings: u32,
    split: Option<Split>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier_counts: Vec<usize>,
    #[serde(deserialize_with = "Option::deserialize")]
    configuration: Option<Configuration>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Configuration {
    inputs: Vec<Scaler>,
    output: Scaler,
    untouched: bool,
    layers: Vec<LayerWeights>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LayerWeights {
    bias: Option<Vec<f64>>,
    /// For each link of the layer in the graph, a matrix with a row for each unit.
    links: Vec<Vec<Vec<f64>>>,
}

impl ModelFile {
    fn new(members: &[Network], calibration: Option<Calibration>) -> Result<Self> {
        let is_extended = members.iter().any(|net| !net.earlier_counts.is_empty())
            || calibration.as_ref().is_some_and(|own| own.free_run.is_some());
        Ok(Self {
            format: FORMAT.into(),
            version: if is_extended { VERSION } else { 1 },
            schema: members[0].schema.clone(),
            members: members.iter().map(Network::to_member).collect::<Result<_>>()?,
            calibration,
        })
    }

    fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self).map_err(|error| damaged(None, error))? + "\n")
    }
}

/// # Model files
impl Ensemble {
    /// Writes every member to one file, in the format of [`Network::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, self.to_json()?.as_bytes())
    }

    /// Reads any model file, to the bit. That of a single network gives an ensemble of one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&read_text(path.as_ref())?, Some(path.as_ref()))
    }

    /// The text that [`save`](Self::save) writes.
    pub fn to_json(&self) -> Result<String> {
        self.to_file()?.to_json()
    }

    /// The reverse of [`to_json`](Self::to_json).
    pub fn from_json(text: &str) -> Result<Self> {
        Self::parse(text, None)
    }

    fn parse(text: &str, path: Option<&Path>) -> Result<Self> {
        let file = parse_model(text, path, FORMAT, VERSION)?;
        Self::from_file(file).map_err(|error| damaged(path, error))
    }

    fn to_file(&self) -> Result<ModelFile> {
        ModelFile::new(&self.members, self.calibration.clone())
    }

    fn from_file(file: ModelFile) -> Result<Self> {
        let ModelFile { format, version, schema, members, calibration } = file;
        if format != FORMAT || !(1..=VERSION).contains(&version) {
            return Err(Error::option(
                "format",
                format!("expected {FORMAT} 1 to {VERSION}, found {format} {version}"),
            ));
        }
        let network = |member| Network::from_member(member, schema.clone());
        let model = Self::new(members.into_iter().map(network).collect::<Result<Vec<_>>>()?)?;
        calibration.iter().try_for_each(|calibration| calibration.check(model.first()))?;
        Ok(Self { calibration, ..model })
    }

    fn only_member(self, path: Option<&Path>) -> Result<Network> {
        let [only] = <[_; 1]>::try_from(self.into_members()).map_err(|members| {
            Error::SeveralMembers { path: path.map(Into::into), members: members.len() }
        })?;
        Ok(only)
    }
}

/// # Model files
impl Network {
    /// Writes the network as JSON, with its scaling, column names, settings and split. If that
    /// fails, any file already at `path` is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, self.to_json()?.as_bytes())
    }

    /// Reads what [`save`](Self::save) wrote, to the bit. A file that may hold several networks
    /// needs [`Ensemble::load`].
    ///
    /// The file's calibration of intervals is saved again with the network, and passes to an
    /// [`Ensemble`] made from it, for as long as its layers, scaling and weights stay the same.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ensemble::load(&path)?.only_member(Some(path.as_ref()))
    }

    /// The text that [`save`](Self::save) writes.
    pub fn to_json(&self) -> Result<String> {
        self.to_file()?.to_json()
    }

    /// The reverse of [`to_json`](Self::to_json).
    pub fn from_json(text: &str) -> Result<Self> {
        Ensemble::from_json(text)?.only_member(None)
    }

    fn to_file(&self) -> Result<ModelFile> {
        ModelFile::new(std::slice::from_ref(self), self.kept_calibration())
    }

    fn to_member(&self) -> Result<Member> {
        self.check()?;
        let rows =
            |matrix: Array2<f64>| matrix.rows().into_iter().map(|row| row.to_vec()).collect();
        let layer = |(index, layer): (usize, &crate::graph::Layer)| {
            let links =
                layer.links.iter().map(|link| self.matrix(index, Some(link.source)).map(rows));
            let bias = layer.bias.then(|| self.b(index).map(|bias| bias.to_vec())).transpose()?;
            Ok(LayerWeights { bias, links: links.collect::<Result<_>>()? })
        };
        let configuration = |fitted: &Fitted| -> Result<_> {
            let layers = self.graph.layers.iter().enumerate().map(layer).collect::<Result<_>>()?;
            let (inputs, output) = (fitted.inputs.clone(), fitted.output.clone());
            Ok(Configuration { inputs, output, untouched: fitted.untouched, layers })
        };
        Ok(Member {
            name: self.name.clone(),
            graph: self.graph.clone(),
            settings: self.settings.clone(),
            seed: self.seed,
            restarts: self.restarts,
            trainings: self.trainings,
            split: self.split.clone(),
            earlier_counts: self.earlier_counts.clone(),
            configuration: self.fitted.as_ref().map(configuration).transpose()?,
        })
    }

    fn from_member(member: Member, schema: Option<Schema>) -> Result<Self> {
        let Member { settings, seed, restarts, trainings, split, earlier_counts, .. } = member;
        if !earlier_counts.is_sorted() {
            return Err(Error::network("its `earlier_counts` are not in rising order"));
        }
        let blank = Self::new(&member.name, member.graph);
        let mut net =
            Self { settings, schema, seed, restarts, trainings, split, earlier_counts, ..blank };
        if let Some(Configuration { inputs, output, untouched, layers }) = member.configuration {
            net.fitted = Some(Fitted::new(&net.graph, inputs, output)?);
            net.set_layers(layers)?;
            net.fitted.iter_mut().for_each(|fitted| fitted.untouched = untouched);
        }
        net.check()?;
        Ok(net)
    }

    fn set_layers(&mut self, layers: Vec<LayerWeights>) -> Result<()> {
        let count = |what, expected: usize, found: usize| {
            if expected == found { Ok(()) } else { Err(Error::Count { what, expected, found }) }
        };
        count("layers of weights", self.graph.layers.len(), layers.len())?;
        for (index, (layer, weights)) in
            self.graph.layers.clone().into_iter().zip(layers).enumerate()
        {
            count("lists of biases in a layer", layer.bias.into(), weights.bias.iter().count())?;
            count("weight matrices in a layer", layer.links.len(), weights.links.len())?;
            if let Some(bias) = weights.bias {
                self.set_matrix(index, None, aview1(&bias).insert_axis(Axis(1)))?;
            }
            for (link, rows) in layer.links.iter().zip(weights.links) {
                let mut matrix = self.matrix(index, Some(link.source))?;
                count("rows in a weight matrix", matrix.nrows(), rows.len())?;
                for (mut place, row) in matrix.rows_mut().into_iter().zip(rows) {
                    count("columns in a weight matrix", place.len(), row.len())?;
                    place.assign(&aview1(&row));
                }
                self.set_matrix(index, Some(link.source), matrix.view())?;
            }
        }
        Ok(())
    }
}

impl Serialize for Network {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_file().map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ensemble::deserialize(deserializer)?.only_member(None).map_err(serde::de::Error::custom)
    }
}

impl Serialize for Ensemble {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_file().map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Ensemble {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_file(ModelFile::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
