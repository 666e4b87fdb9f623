//! Seconds for each sample in training, in batch prediction and alone, on one thread and on two.
//!
//!     cargo bench --bench deep [-- NETWORK...]
//!
//! Each line is JSON. `peers/deep.py` sets the figures beside those of PyTorch and ONNX Runtime.

#[path = "support/workloads.rs"]
mod workloads;

use serde_json::json;
use shallownet::deep::*;
use shallownet::ndarray::{ArrayD, Axis};
use workloads::{arguments, best_seconds};

/// Each with its name and the samples of an epoch.
fn networks() -> [(&'static str, usize, Vec<Vec<DeepLayer>>); 7] {
    let image = |side, channels| vec![image_input_layer([side, side, channels])];
    let block = |size: usize, filters, stride: usize| {
        let convolution = convolution2d_layer(size, filters).stride(stride).padding(size / 2);
        vec![convolution, batch_normalization_layer(), relu_layer()]
    };
    let pooled = |filters, pool: DeepLayer| [block(3, filters, 1), vec![pool]].concat();
    let halving =
        |size: usize, filters| vec![convolution2d_layer(size, filters).stride(2), relu_layer()];
    let full = |units, activation| vec![fully_connected_layer(units), activation];
    let last = |units| vec![fully_connected_layer(units)];
    let (mean, max) = (average_pooling2d_layer(2).stride(2), max_pooling2d_layer(2).stride(2));
    let (relu, tanh) = (relu_layer(), tanh_layer());

    let digits = [pooled(8, mean), pooled(16, mean), block(3, 32, 1), block(3, 32, 1)].concat();
    let colour = [32, 64, 64].map(|filters| pooled(filters, max)).concat();
    let large = [16, 32, 64].map(|filters| pooled(filters, max)).concat();
    let lenet = vec![
        convolution2d_layer(5, 6).padding(2),
        tanh,
        mean,
        convolution2d_layer(5, 16),
        tanh,
        mean,
    ];
    let strided = [halving(5, 24), halving(5, 36), halving(3, 48)].concat();
    let seven = [block(7, 32, 2), vec![max], block(7, 32, 1), vec![mean]].concat();
    [
        ("digits", 1024, vec![image(28, 1), digits, last(1)]),
        ("colour", 256, vec![image(32, 3), colour, last(10)]),
        ("large", 32, vec![image(128, 3), large, last(1)]),
        ("lenet", 1024, vec![image(28, 1), lenet, full(120, tanh), full(84, tanh), last(10)]),
        ("strided", 256, vec![image(64, 3), strided, full(100, relu), last(1)]),
        ("seven", 128, vec![image(64, 3), seven, last(1)]),
        (
            "dense",
            4096,
            vec![vec![feature_input_layer(784)], full(256, relu), full(128, relu), last(10)],
        ),
    ]
}

fn measure(name: &str, samples: usize, untrained: &DeepNetwork) -> shallownet::Result<()> {
    let mut values = (0..1009).map(|i| (i * i % 1009) as f32 / 1009.0).cycle();
    let [x, t] = [untrained.input_size(), untrained.output_size()].map(|size| {
        ArrayD::from_shape_simple_fn([vec![samples], size].concat(), || {
            values.next().expect("it cycles")
        })
    });
    let options = training_options(Solver::Sgdm).initial_learn_rate(1e-5).max_epochs(4).seed(1);
    let (net, info) = trainnet(&x, &t, untrained, Loss::Mse, options)?;
    assert_eq!(info.epochs.len(), 4, "{}", info.stop);
    let epochs = info.epochs.windows(2).map(|pair| pair[1].seconds - pair[0].seconds);
    let (sample, onnx) =
        (x.index_axis(Axis(0), 0), format!("{}/{name}.onnx", env!("CARGO_TARGET_TMPDIR")));
    net.export_onnx(&onnx)?;
    let figures = json!({
        "network": name,
        "threads": rayon::current_num_threads(),
        "samples": samples,
        "train": epochs.fold(f64::INFINITY, f64::min) / samples as f64,
        "predict": best_seconds(0.05, || minibatchpredict(&net, &x).expect("it predicts").nrows()),
        "one": best_seconds(0.01, || predict(&net, &sample).map(|_| 1).expect("it predicts")),
        "onnx": onnx,
        "model": untrained,
    });
    println!("{figures}");
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let chosen = arguments();
    for (name, samples, layers) in networks() {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            let net = dlnetwork(layers.concat())?;
            for threads in [1, 2] {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
                pool.install(|| measure(name, samples, &net))?;
            }
        }
    }
    Ok(())
}
