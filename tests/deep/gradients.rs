//! Losses and gradients against plain loops, central differences and PyTorch.

use shallownet::deep::*;
use shallownet::ndarray::{Array, Array2, Array4, Axis, IxDyn};

use crate::plain::Plain::{self, *};
use crate::plain::{Window, outputs};
use crate::{Noise, digits_layers};

const SAME: Window = ([3, 3], [1, 1], [1; 4]);
const HALVE: Window = ([2, 2], [2, 2], [0; 4]);
const POINT: Window = ([1, 1], [1, 1], [0; 4]);

fn dot(a: &[f32], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(&a, b)| f64::from(a) * b).sum()
}

/// Compares the loss with the plain one, and the gradient with its central differences along random
/// directions within the learnables of each layer. A sample alone must give the bits of its row.
///
/// One sample runs with channels in the lanes, and many of few channels with samples in them.
fn check(samples: usize, [height, width, channels]: [usize; 3], layers: &[Plain], loss: Loss) {
    let build = |count: usize| {
        let input = image_input_layer([height, width, channels]);
        dlnetwork([input].into_iter().chain(layers[..count].iter().map(|plain| plain.layer())))
    };
    let ends = (0..=layers.len()).map(|count| build(count).map_or(0, |net| net.num_learnables()));
    let mut ends = Vec::from_iter(ends);
    ends.dedup();
    let (mut net, mut noise) = (build(layers.len()).unwrap(), Noise(samples as u64));
    let mut learnables = Vec::new();
    for pair in ends.windows(2) {
        let size = (3.0 / ((pair[1] - pair[0]) as f32).sqrt()).min(1.0);
        learnables.extend((pair[0]..pair[1]).map(|_| size * noise.draw()));
    }
    net.set_learnables(&learnables).unwrap();
    let x = Array4::from_shape_simple_fn((samples, height, width, channels), || noise.draw());
    let dims = [vec![samples], net.output_size()].concat();
    let mut t = Array::from_shape_simple_fn(IxDyn(&dims), || noise.draw().abs());
    let last = Axis(dims.len() - 1);
    if loss == Loss::CrossEntropy {
        t = &t / &t.sum_axis(last).insert_axis(last);
    }
    let rows: Array2<f64> =
        t.mapv(f64::from).into_shape_with_order((samples, t.len() / samples)).unwrap();
    let plain_loss = |w: &[f64]| match loss {
        Loss::Mse => (outputs(layers, &x, w) - &rows).pow2().mean().unwrap(),
        Loss::CrossEntropy => {
            -(outputs(layers, &x, w).ln() * &rows).mean().unwrap() * dims[last.0] as f64
        }
    };

    let w = Vec::from_iter(learnables.iter().map(|&w| f64::from(w)));
    let (value, gradient) = net.gradient(&x, &t, loss).unwrap();
    // Single precision has seven digits, of which sums of some hundred terms lose one or two.
    assert!((value / plain_loss(&w) - 1.0).abs() < 1e-5, "{layers:?}: {value}, {}", plain_loss(&w));
    for pair in ends.windows(2).flat_map(|pair| [pair; 2]) {
        let within = |i| if (pair[0]..pair[1]).contains(&i) { noise.draw().into() } else { 0.0 };
        let direction = Vec::from_iter((0..w.len()).map(within));
        let at =
            |h: f64| plain_loss(&Vec::from_iter(w.iter().zip(&direction).map(|(w, d)| w + h * d)));
        let (expected, found) = ((at(1e-8) - at(-1e-8)) / 2e-8, dot(&gradient, &direction));
        let length = gradient[pair[0]..pair[1]].iter().map(|g| g * g).sum::<f32>().sqrt();
        let bound = 3e-5 * f64::from(length) + 1e-7;
        assert!(
            (found - expected).abs() < bound,
            "{layers:?} at {pair:?}: {found}, not {expected}"
        );
    }

    let y = minibatchpredict(&net, &x).unwrap();
    let alone = predict(&net, &x.index_axis(Axis(0), samples - 1)).unwrap();
    assert_eq!(alone, y.row(samples - 1), "{layers:?}");
    if !layers.iter().any(|layer| matches!(layer, Norm)) {
        let errors = y.mapv(f64::from) - outputs(layers, &x, &w);
        assert!(errors.iter().all(|error| error.abs() < 1e-5), "{layers:?}");
    }
}

#[test]
fn every_layer_matches_central_differences() {
    let uneven: Window = ([3, 2], [2, 1], [1, 2, 0, 1]);
    let gappy: Window = ([2, 2], [3, 3], [0; 4]);
    let whole: Window = ([7, 6], [1, 1], [0; 4]);
    let layers = [
        [Norm, Relu, Tanh, Sigmoid, Full(11)].to_vec(),
        [SAME, HALVE, POINT, uneven, gappy, whole]
            .map(|w| [Conv(9, w), Average(w), Max(w)])
            .concat(),
    ];
    for layer in layers.concat() {
        for samples in [1, 19] {
            check(samples, [7, 6, 2], &[Conv(4, POINT), layer, Full(2)], Loss::Mse);
        }
    }
}

#[test]
fn fused_layers_match_in_any_order() {
    for middle in [
        [Norm, Relu, Average(HALVE)],
        [Norm, Relu, Max(HALVE)],
        [Norm, Relu, Max(SAME)],
        [Norm, Max(HALVE), Relu],
        [Relu, Norm, Average(SAME)],
        [Max(HALVE), Tanh, Norm],
        [Norm, Relu, Norm],
    ] {
        for samples in [1, 5, 17] {
            let layers = [&[Conv(3, SAME)][..], &middle, &[Full(1)]].concat();
            check(samples, [5, 6, 1], &layers, Loss::Mse);
        }
    }
    for (samples, filters) in [(5, 3), (17, 3), (5, 64)] {
        check(samples, [5, 6, 1], &[Conv(filters, SAME), Full(5), Norm, Relu, Full(1)], Loss::Mse);
    }
    check(17, [4, 4, 2], &[Norm, Conv(2, SAME), Norm], Loss::Mse);
    check(2, [4, 4, 19], &[Norm, Conv(35, SAME), Relu, Norm, Max(HALVE), Full(53)], Loss::Mse);
    check(3, [4, 4, 2], &[Tanh, Max(HALVE), Full(2), Sigmoid], Loss::Mse);
}

#[test]
fn softmax_matches_under_both_losses() {
    for loss in [Loss::Mse, Loss::CrossEntropy] {
        check(33, [3, 3, 1], &[Full(5), Tanh, Full(3), Softmax], loss);
        check(2, [3, 4, 1], &[Conv(3, SAME), Softmax], loss);
    }
}

/// With this many channels, these filters take Winograd's form, in parts of one, two and three taps.
#[test]
fn wide_convolutions_match() {
    for (samples, size, channels, window) in [
        (2, [6, 6], 41, SAME),
        (1, [13, 11], 49, SAME),
        (16, [4, 8], 35, ([3, 3], [1, 1], [0, 2, 0, 0])),
        (1, [26, 23], 19, ([5, 5], [2, 2], [2; 4])),
        (16, [11, 11], 17, ([5, 5], [2, 2], [0; 4])),
        (15, [8, 12], 22, ([7, 4], [1, 1], [1, 1, 0, 1])),
    ] {
        let layers = [Conv(channels + 2, POINT), Conv(channels, window), Relu, Full(1)];
        check(samples, [size[0], size[1], 1], &layers, Loss::Mse);
    }
    check(1, [8, 8, 40], &[Conv(41, SAME)], Loss::Mse);
}

/// Threads take these a few at a time, and the last share is short.
#[test]
fn large_batches_match() {
    check(27, [12, 12, 1], &[Conv(64, POINT), Tanh, Conv(16, POINT), Norm, Max(HALVE)], Loss::Mse);
    check(300, [2, 2, 1], &[Full(21), Relu, Full(70), Tanh, Full(2)], Loss::Mse);
}

#[test]
fn random_convolutions_match() {
    let mut noise = Noise(7);
    for _ in 0..25 {
        let mut pick = |most: usize| (noise.draw().abs() * most as f32) as usize % most + 1;
        let window = ([pick(5), pick(5)], [pick(3), pick(3)], [(); 4].map(|()| pick(4) - 1));
        let layers = [Conv(pick(10), POINT), Conv(pick(10), window), Full(1)];
        check([1, 1, 16][pick(3) - 1], [4 + pick(7), 4 + pick(7), pick(3)], &layers, Loss::Mse);
    }
}

#[test]
fn dropout_keeps_its_share_and_matches_central_differences() {
    // With unit inputs and one weight each, the gradient shows which inputs were kept.
    let mut net =
        dlnetwork([feature_input_layer(4000), dropout_layer(0.25), fully_connected_layer(1)])
            .unwrap();
    net.set_learnables(&[0.0; 4001]).unwrap();
    let (x, t) = (Array2::ones((1, 4000)), Array2::from_elem((1, 1), -0.5));
    let kept = &net.gradient(&x, &t, Loss::Mse).unwrap().1[..4000];
    assert!(kept.iter().all(|&g| g == 0.0 || (g - 4.0 / 3.0).abs() < 1e-6));
    // Four standard deviations of the count.
    assert!(kept.iter().filter(|&&g| g == 0.0).count().abs_diff(1000) < 110);
    let other = net.gradient(&(&x * 2.0), &t, Loss::Mse).unwrap().1;
    assert!(
        kept.iter().zip(other).any(|(&a, b)| (a == 0.0) != (b == 0.0)),
        "each batch draws anew"
    );

    let layers = [fully_connected_layer(6), dropout_layer(0.5), fully_connected_layer(1)];
    let mut net = dlnetwork([feature_input_layer(3)].into_iter().chain(layers)).unwrap();
    let mut noise = Noise(1);
    let x = Array2::from_shape_simple_fn((20, 3), || noise.draw());
    let t = Array2::from_shape_simple_fn((20, 1), || noise.draw());
    let w = Vec::from_iter((0..net.num_learnables()).map(|_| noise.draw()));
    let mut at = |i: usize, h: f32| {
        let mut w = w.clone();
        w[i] += h;
        net.set_learnables(&w).unwrap();
        net.gradient(&x, &t, Loss::Mse).unwrap()
    };
    for i in 0..w.len() {
        // The loss is quadratic in each learnable, so a long step is exact.
        let expected = at(i, 0.5).0 - at(i, -0.5).0;
        assert!((f64::from(at(i, 0.0).1[i]) - expected).abs() < 1e-5);
    }
}

#[test]
fn the_digits_network_matches_pytorch() {
    let bytes = include_bytes!("../fixtures/deep/digits.f32");
    let values = Vec::from_iter(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
    let (expected_loss, expected) = (f64::from(values[0]), &values[1..]);

    let (mut net, mut noise) = (dlnetwork(digits_layers()).unwrap(), Noise(1));
    let learnables = Vec::from_iter((0..16_881).map(|_| 0.25 * noise.draw()));
    let x = Array4::from_shape_simple_fn((20, 28, 28, 1), || noise.draw());
    let t = Array2::from_shape_simple_fn((20, 1), || noise.draw());
    net.set_learnables(&learnables).unwrap();
    let (loss, gradient) = net.gradient(&x, &t, Loss::Mse).unwrap();

    assert!((loss / expected_loss - 1.0).abs() < 1e-5, "{loss}, not {expected_loss}");
    assert_eq!(gradient.len(), expected.len());
    // PyTorch's are in double precision, so this is our rounding over 15,680 pixels.
    let largest = expected.iter().fold(0.0, |largest, g| g.abs().max(largest));
    let worst = gradient.iter().zip(expected).fold(0.0, |worst, (a, b)| (a - b).abs().max(worst));
    assert!(worst < 1e-5 * largest, "{worst} of {largest}");
}
