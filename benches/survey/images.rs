//! Convolutional networks.

use shallownet::deep::*;
use shallownet::ndarray::{Array2, ArrayD, Axis};

use crate::harness::{Sizes, Survey};

/// 30, 100 and 316 on a side.
const PIXELS: Sizes = [900, 10_000, 100_000];

pub fn rows(survey: &Survey) {
    survey.row("`trainnet`, an epoch, 40 × 40 × 3: images", [20, 200, 2000], |samples| {
        epoch(convolutional(1600), samples, 100)
    });
    survey.row("`trainnet`, an epoch of 600 such images: in a batch", [3, 60, 600], |batch| {
        epoch(convolutional(1600), 600, batch)
    });
    survey.row("`trainnet`, an epoch, 24 images in 4 batches: pixels", PIXELS, |pixels| {
        epoch(convolutional(pixels), 24, 6)
    });
    survey.row("`trainnet`, an epoch, 300-200-90-3: samples", [100, 5000, 50_000], |samples| {
        epoch(dense(200), samples, 100)
    });
    survey.row("`minibatchpredict`, 40 × 40 × 3: images", [5, 500, 5000], |samples| {
        let (net, x) = (with_weights(convolutional(1600)), inputs(&convolutional(1600), samples));
        move || minibatchpredict(&net, &x).expect("it predicts")
    });
    survey.row("`minibatchpredict`, 300-200-90-3: samples", [5, 5000, 50_000], |samples| {
        let (net, x) = (with_weights(dense(200)), inputs(&dense(200), samples));
        move || minibatchpredict(&net, &x).expect("it predicts")
    });
    survey.row("`predict`, one image: pixels", PIXELS, |pixels| {
        let net = with_weights(convolutional(pixels));
        let image = inputs(&net, 1).remove_axis(Axis(0));
        move || predict(&net, &image).expect("it predicts")
    });

    let folder = tempfile::tempdir().expect("a temporary folder");
    let (path, weights) = (&folder.path().join("deep.json"), [4000, 400_000, 4_000_000]);
    survey.row("`DeepNetwork::save`: weights", weights, |weights| {
        let net = with_weights(dense(weights / 391));
        move || net.save(path).expect("it saves")
    });
    survey.row("`DeepNetwork::load`: weights", weights, |weights| {
        with_weights(dense(weights / 391)).save(path).expect("it saves");
        move || DeepNetwork::load(path).expect("it loads")
    });
}

fn convolutional(pixels: usize) -> DeepNetwork {
    let layers = [
        image_input_layer([pixels.isqrt(), pixels.isqrt(), 3]),
        convolution2d_layer(5, 16).padding(2),
        batch_normalization_layer(),
        relu_layer(),
        max_pooling2d_layer(2).stride(2),
        convolution2d_layer(3, 40).padding(1),
        relu_layer(),
        convolution2d_layer(3, 56).stride(2),
        relu_layer(),
        average_pooling2d_layer(3).stride(3),
        fully_connected_layer(3),
    ];
    dlnetwork(layers).expect("the layers fit")
}

fn dense(units: usize) -> DeepNetwork {
    let hidden = [units, 90].map(|units| [fully_connected_layer(units), relu_layer()]).concat();
    let layers = [&[feature_input_layer(300)], &hidden[..], &[fully_connected_layer(3)]];
    dlnetwork(layers.concat()).expect("the layers fit")
}

fn inputs(net: &DeepNetwork, samples: usize) -> ArrayD<f32> {
    let mut values = (0..1009).map(|i| (i * i % 1009) as f32 / 1009.0).cycle();
    let shape = [vec![samples], net.input_size()].concat();
    ArrayD::from_shape_simple_fn(shape, || values.next().expect("it cycles"))
}

fn with_weights(mut net: DeepNetwork) -> DeepNetwork {
    let weights = Vec::from_iter((0..net.num_learnables()).map(|i| 0.1 * (i as f32).sin()));
    net.set_learnables(&weights).expect("they fit");
    net
}

/// A whole call, with its checks, its set-up and its last pass for the statistics.
fn epoch(net: DeepNetwork, samples: usize, batch: usize) -> impl FnMut() -> DeepNetwork {
    let x = inputs(&net, samples);
    let t = Array2::from_shape_fn((samples, 3), |(row, column)| ((row + column) as f32).sin());
    move || {
        let options = training_options(Solver::Adam).max_epochs(1).mini_batch_size(batch).seed(1);
        trainnet(&x, &t, &net, Loss::Mse, options).expect("it trains").0
    }
}
