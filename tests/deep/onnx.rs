//! Exported networks in ONNX Runtime.

use std::process::Command;

use serde_json::json;
use shallownet::Result;
use shallownet::deep::*;
use shallownet::ndarray::{ArrayD, Axis};

use crate::{Noise, digits_layers};

#[test]
#[ignore = "needs Python with onnx and onnxruntime; .ci/checks/deep runs it"]
fn onnx_runtime_predicts_the_same() -> Result<()> {
    let uneven = vec![
        image_input_layer([9, 12, 3]).normalization(InputScaling::ZeroCenter),
        convolution2d_layer([2, 4], 5).stride([2, 1]).padding(Padding::Same),
        tanh_layer(),
        max_pooling2d_layer(3).stride(2).padding(Padding::Sides([0, 2, 1, 0])),
        average_pooling2d_layer(2).padding(Padding::Same),
        dropout_layer(0.3),
    ];
    let features = vec![
        feature_input_layer(4),
        fully_connected_layer(6),
        batch_normalization_layer(),
        sigmoid_layer(),
        fully_connected_layer(3),
    ];
    let classes = [&uneven[..], &[fully_connected_layer(4), softmax_layer()]].concat();
    let pixel_classes = [&uneven[..], &[softmax_layer()]].concat();
    let (folder, mut noise) = (tempfile::tempdir().unwrap(), Noise(1));
    for layers in [digits_layers(), uneven, features, classes, pixel_classes] {
        let net = dlnetwork(layers)?;
        let [x, t] = [net.input_size(), net.output_size()].map(|size| {
            let mut array =
                ArrayD::from_shape_simple_fn([vec![21], size].concat(), || noise.draw());
            // Each channel gets a scaling of its own.
            let last = Axis(array.ndim() - 1);
            for (c, mut channel) in array.axis_iter_mut(last).enumerate() {
                channel.mapv_inplace(|value| (value + 2.0) * (c + 1) as f32);
            }
            array
        });
        let options = training_options(Solver::Adam).max_epochs(3).seed(1);
        let (net, _) = trainnet(&x, &t, &net, Loss::Mse, options)?;
        let y = minibatchpredict(&net, &x)?.into_shape_with_order(t.shape()).unwrap();

        net.export_onnx(folder.path().join("net.onnx"))?;
        std::fs::write(folder.path().join("data.json"), json!({ "x": x, "y": y }).to_string())
            .unwrap();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/deep/run_onnx.py");
        let status = Command::new("python3").arg(script).arg(folder.path()).status().unwrap();
        assert!(status.success(), "{net}");
    }
    Ok(())
}
