//! Every refusal names its cause.

use shallownet::Result;
use shallownet::deep::*;
use shallownet::ndarray::{Array1, Array2, Array4};

use crate::small;

#[track_caller]
pub fn refuses<T>(result: Result<T>, expected: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_layer_that_does_not_fit_is_named() {
    let (image, full) = (image_input_layer([4, 4, 1]), fully_connected_layer(3));
    let cases: [(&[DeepLayer], &str); 16] = [
        (&[], "there are no layers"),
        (&[full], "layer 1 (fully connected): the first layer must be an image or a feature input"),
        (&[image, image], "layer 2 (image input, zscore): only the first layer"),
        (&[image, relu_layer()], "no layer has anything to learn"),
        (
            &[image, convolution2d_layer(3, 2), convolution2d_layer(3, 2)],
            "layer 3 (convolution 3 x 3): its window does not fit its input of 2 x 2",
        ),
        (
            &[image, full, max_pooling2d_layer(2)],
            "layer 3 (max pooling 2 x 2): it needs an image, but its input is 3 features",
        ),
        (&[image, convolution2d_layer(3, 0)], "its sizes must be at least 1"),
        (&[image, convolution2d_layer(3, 1).stride(0)], "its size and stride must be from 1"),
        (&[image, convolution2d_layer(3, 1).padding(usize::MAX)], "its padding must be at most"),
        (
            &[image, max_pooling2d_layer(2).padding(2)],
            "its padding must be smaller than its window",
        ),
        (&[image, relu_layer().stride(2)], "layer 2 (ReLU): it has no `stride`"),
        (&[image, dropout_layer(f32::NAN)], "its probability must be from 0 to below 1"),
        (&[image, full, softmax_layer(), full], "layer 3 (softmax): it must be the last layer"),
        (&[image, fully_connected_layer(1), softmax_layer()], "it needs at least 2 classes"),
        (
            &[image_input_layer([usize::MAX; 3]), full],
            "values for each sample to 6.3e57, past the limit",
        ),
        (
            &[image, fully_connected_layer(1 << 24)],
            "it brings the weights to 2.7e8, past the limit of 1e8",
        ),
    ];
    for (layers, expected) in cases {
        refuses(dlnetwork(layers.iter().copied()), expected);
    }
}

#[test]
fn bad_data_is_refused() {
    let (net, options) = (small(&[fully_connected_layer(1)]), || training_options(Solver::Adam));
    let (x, t) = (Array4::ones((5, 28, 28, 1)), Array1::ones(5));
    let train = |x: &Array4<f32>, t: &Array1<f32>| trainnet(x, t, &net, Loss::Mse, options());
    refuses(
        train(&Array4::ones((28, 28, 1, 5)), &t),
        "expected inputs of samples x 28 x 28 x 1, found 28 x 28 x 1 x 5; for MATLAB's order",
    );
    refuses(train(&Array4::ones((5, 1, 28, 28)), &t), "for PyTorch's order");
    refuses(train(&x, &Array1::ones(4)), "expected 5 targets, one for each input, found 4");
    refuses(train(&Array4::ones((0, 28, 28, 1)), &Array1::ones(0)), "there are no samples");
    let mut holed = x.clone();
    holed[[3, 7, 7, 0]] = f32::NAN;
    refuses(train(&holed, &t), "the inputs hold NaN in sample 4");
    refuses(train(&x, &(&t / 0.0)), "the targets hold inf in sample 1");
    let validated = training_options(Solver::Adam).validation_data(&holed, &t);
    refuses(
        trainnet(&x, &t, &net, Loss::Mse, validated),
        "in the validation data, the inputs hold NaN",
    );
    holed[[3, 7, 7, 0]] = 1e30;
    let unscaled = dlnetwork([
        image_input_layer([28, 28, 1]).normalization(InputScaling::None),
        fully_connected_layer(1),
    ]);
    refuses(trainnet(&holed, &t, &unscaled.unwrap(), Loss::Mse, options()), "overflows");

    refuses(trainnet(&x, &t, &net, Loss::CrossEntropy, options()), "needs `softmax_layer()`");
    let classifier = small(&[fully_connected_layer(2), softmax_layer()]);
    refuses(
        trainnet(&x, &Array2::ones((5, 2)), &classifier, Loss::CrossEntropy, options()),
        "sample 1 (counting from 1) sum to 2",
    );
    refuses(minibatchpredict(&net, &x), "it has no weights yet");
}

#[test]
fn an_overflow_in_prediction_is_an_error() -> Result<()> {
    let layers = [fully_connected_layer(1), relu_layer()];
    let mut net = dlnetwork([feature_input_layer(2)].into_iter().chain(layers))?;
    refuses(net.set_learnables(&[1.0]), "expected 3 learnables, found 1");
    refuses(net.set_learnables(&[1.0, f32::NAN, 0.0]), "they must be finite");
    net.set_learnables(&[1e30, 1.0, 0.0])?;
    let x = Array2::from_shape_fn((3, 2), |(row, _)| if row == 2 { 1e30 } else { 1.0 });
    refuses(minibatchpredict(&net, &x), "the output overflows in row 3");
    let holed =
        Array2::from_shape_fn((40, 2), |at| if at == (37, 1) { f32::NEG_INFINITY } else { 1.0 });
    refuses(minibatchpredict(&net, &holed), "the inputs hold -inf in sample 38");
    refuses(testnet(&net, &x, &Array1::ones(3), Metric::Accuracy), "an output for each class");
    Ok(())
}

#[test]
fn bad_options_are_refused() {
    let net =
        small(&[fully_connected_layer(4), batch_normalization_layer(), fully_connected_layer(1)]);
    let (x, t) = (Array4::ones((5, 28, 28, 1)), Array1::ones(5));
    let options = || training_options(Solver::Sgdm);
    for (options, expected) in [
        (options().initial_learn_rate(f64::NAN), "`initial_learn_rate`"),
        (options().mini_batch_size(0), "`mini_batch_size`: it must be at least 1"),
        (options().mini_batch_size(1), "needs at least 2 samples in a batch"),
        (options().l2_regularization(-1.0), "`l2_regularization`"),
        (options().gradient_threshold(0.0), "`gradient_threshold`"),
        (options().momentum(1.0), "`momentum`"),
        (options().validation_frequency(0), "`validation_frequency`"),
        (options().validation_patience(3), "it needs `validation_data`"),
        (
            options().memory_limit(1000),
            "past the `memory_limit` of 1.0 kB; lower `mini_batch_size`",
        ),
    ] {
        refuses(trainnet(&x, &t, &net, Loss::Mse, options), expected);
    }
    refuses(training_partitions(10, [0.5, 0.6], 1), "must sum to 1");
}
