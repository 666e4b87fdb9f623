//! Training, validation and prediction.

use std::ops::ControlFlow;

use shallownet::Result;
use shallownet::datasets::rotated_digits;
use shallownet::deep::*;
use shallownet::ndarray::{Array1, Array2, Array3, Axis, s};

use crate::{Noise, digits_layers, small};

fn regressor() -> DeepNetwork {
    small(&[fully_connected_layer(1)])
}

fn options<'a>(solver: Solver, epochs: usize) -> TrainingOptions<'a> {
    training_options(solver).max_epochs(epochs).mini_batch_size(32).seed(1)
}

/// Three features in very different units, and a plane over them.
fn plane(samples: usize) -> (Array2<f32>, Array1<f32>) {
    let mut noise = Noise(3);
    let x =
        Array2::from_shape_fn((samples, 3), |(_, j)| [1.0, 1e3, 1e-3][j] * (noise.draw() + 2.0));
    let t = x.map_axis(Axis(1), |x| x[0] - 2e-3 * x[1] + 3e3 * x[2]);
    (x, t)
}

fn linear() -> DeepNetwork {
    dlnetwork([feature_input_layer(3), fully_connected_layer(1)]).unwrap()
}

#[test]
fn the_summary_lists_shapes_and_learnables() -> Result<()> {
    let net = dlnetwork(digits_layers())?;
    assert_eq!(net.num_learnables(), 16_881);
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let lines = Vec::from_iter(net.to_string().lines().map(words));
    assert_eq!(lines[6], "6 convolution 3 x 3, same 14 x 14 x 16 1168");
    assert_eq!(lines[9], "9 average pooling 2 x 2, stride 2 7 x 7 x 16");
    assert_eq!(lines[17], "total 16881");
    Ok(())
}

#[test]
fn same_padding_puts_the_odd_pixel_last() -> Result<()> {
    let pool = average_pooling2d_layer([2, 3]).stride([1, 2]).padding(Padding::Same);
    let mut net = dlnetwork([image_input_layer([2, 4, 1]), convolution2d_layer(1, 1), pool])?;
    net.set_learnables(&[6.0, 0.0])?;
    assert_eq!(net.output_size(), [2, 2, 1]);
    let y = predict(&net, &Array2::ones((2, 4)))?;
    assert_eq!(y.round().to_vec(), [6.0, 4.0, 3.0, 2.0]);
    Ok(())
}

#[test]
fn every_solver_learns_the_angles_at_its_default_rate() -> Result<()> {
    let (train, test) = (rotated_digits(600, 1), rotated_digits(200, 2));
    for solver in [Solver::Sgdm, Solver::Adam, Solver::RmsProp] {
        let (net, info) =
            trainnet(&train.images, &train.angles, &regressor(), Loss::Mse, options(solver, 12))?;
        let rmse = testnet(&net, &test.images, &test.angles, Metric::Rmse)?;
        // The angles' deviation is 26.
        assert!(rmse < 18.0, "{solver}: {rmse}");
        assert_eq!((info.stop, info.batches.len()), (Stop::Epochs { epochs: 12 }, 12 * 19));
    }
    Ok(())
}

#[test]
fn a_classifier_learns_the_digits() -> Result<()> {
    let (train, test) = (rotated_digits(800, 1), rotated_digits(200, 2));
    let net = small(&[dropout_layer(0.1), fully_connected_layer(10), softmax_layer()]);
    let (net, _) = trainnet(
        &train.images,
        &train.classes(),
        &net,
        Loss::CrossEntropy,
        options(Solver::Sgdm, 12),
    )?;
    let y = minibatchpredict(&net, &test.images)?;
    let chances = Vec::from_iter(y.outer_iter().zip(&test.labels).map(|(y, &l)| y[usize::from(l)]));
    let right = y.outer_iter().zip(&chances).filter(|(y, p)| y.iter().all(|y| y <= p)).count();
    let entropy = -chances.iter().map(|&p| f64::from(p).ln()).sum::<f64>() / 200.0;
    assert!(right > 120, "{right} of 200");
    assert_eq!(
        testnet(&net, &test.images, &test.classes(), Metric::Accuracy)?,
        right as f64 / 200.0
    );
    assert!(
        (testnet(&net, &test.images, &test.classes(), Metric::CrossEntropy)? - entropy).abs()
            < 1e-9
    );
    Ok(())
}

#[test]
fn the_units_of_the_responses_do_not_matter() -> Result<()> {
    let digits = rotated_digits(200, 1);
    let rmse = |t: Array1<f32>, scaled: bool| -> Result<f64> {
        let options = options(Solver::Sgdm, 3).initial_learn_rate(1e-3).scale_responses(scaled);
        let (net, _) = trainnet(&digits.images, &t, &regressor(), Loss::Mse, options)?;
        testnet(&net, &digits.images, &t, Metric::Rmse)
    };
    let plain = rmse(digits.angles.clone(), true)?;
    // Only the rounding of the targets differs.
    assert!((rmse(&digits.angles * 100.0, true)? / 100.0 / plain - 1.0).abs() < 1e-2);
    assert!((rmse(&digits.angles + 500.0, true)? / plain - 1.0).abs() < 1e-2);
    assert!(rmse(&digits.angles + 500.0, false)? > 2.0 * plain);
    Ok(())
}

#[test]
fn the_units_of_the_pixels_do_not_matter() -> Result<()> {
    let digits = rotated_digits(200, 1);
    let layers = [convolution2d_layer(5, 8).stride(3), relu_layer(), fully_connected_layer(1)];
    let net = dlnetwork([image_input_layer([28, 28, 1])].into_iter().chain(layers))?;
    let rmse = |white: f32| -> Result<f64> {
        let (x, t) = (&digits.images * white, &digits.angles);
        testnet(&trainnet(&x, t, &net, Loss::Mse, options(Solver::Adam, 3))?.0, &x, t, Metric::Rmse)
    };
    for white in [1e-4, 65_535.0] {
        // Only the rounding of the pixels differs.
        assert!((rmse(white)? / rmse(1.0)? - 1.0).abs() < 1e-2);
    }
    Ok(())
}

#[test]
fn features_in_any_units_are_fitted_and_scored() -> Result<()> {
    let (x, t) = plane(100);
    let (net, _) = trainnet(&x, &t, &linear(), Loss::Mse, options(Solver::Sgdm, 80))?;
    let errors = (minibatchpredict(&net, &x)?.column(0).to_owned() - &t).mapv(f64::from);
    assert!(errors.iter().all(|error| error.abs() < 1e-2));
    for (metric, each) in [(Metric::Mse, errors.pow2()), (Metric::Mae, errors.abs())] {
        assert!((testnet(&net, &x, &t, metric)? / each.mean().unwrap() - 1.0).abs() < 1e-6);
    }
    Ok(())
}

#[test]
fn a_bounded_output_keeps_the_users_units() -> Result<()> {
    let (x, t) = plane(100);
    let t = t.mapv(|t| f32::from(t > 4.0));
    let net = dlnetwork([feature_input_layer(3), fully_connected_layer(1), sigmoid_layer()])?;
    let (net, _) = trainnet(&x, &t, &net, Loss::Mse, options(Solver::Sgdm, 100))?;
    assert!(minibatchpredict(&net, &x)?.iter().all(|y| (0.0..=1.0).contains(y)));
    assert!(testnet(&net, &x, &t, Metric::Rmse)? < 0.3);
    Ok(())
}

#[test]
fn steps_follow_the_rule_with_l2_and_the_schedule() -> Result<()> {
    let (mut noise, mut net) = (Noise(5), linear());
    let x = Array2::from_shape_simple_fn((10, 3), || noise.draw());
    let t = Array1::from_shape_simple_fn(10, || noise.draw());
    let mut w = [0.5, -0.3, 0.2, 0.4];
    net.set_learnables(&w)?;
    let halving = RateSchedule::Piecewise { factor: 0.5, period: 2 };
    let options = options(Solver::Sgdm, 3).l2_regularization(0.5).learn_rate_schedule(halving);
    let (trained, _) = trainnet(&x, &t, &net, Loss::Mse, options)?;

    let mut steps = [0.0; 4];
    for rate in [0.01, 0.01, 0.005] {
        net.set_learnables(&w)?;
        for (i, slope) in net.gradient(&x, &t, Loss::Mse)?.1.into_iter().enumerate() {
            steps[i] = 0.9 * steps[i] - rate * (slope + if i < 3 { 0.5 * w[i] } else { 0.0 });
            w[i] += steps[i];
        }
    }
    assert!(trained.learnables()?.iter().zip(w).all(|(a, b)| (a - b).abs() < 1e-6));
    Ok(())
}

#[test]
fn every_sample_is_trained_on() -> Result<()> {
    // Each sample has a weight of its own, which moves only if that sample is used.
    let mut net = dlnetwork([feature_input_layer(37), fully_connected_layer(1)])?;
    net.set_learnables(&[0.0; 38])?;
    let options = options(Solver::Sgdm, 1).mini_batch_size(12);
    let (net, info) = trainnet(&Array2::eye(37), &Array1::ones(37), &net, Loss::Mse, options)?;
    assert!(net.learnables()?.iter().all(|&weight| weight > 0.0));
    assert_eq!(info.batches.len(), 4);
    Ok(())
}

#[test]
fn a_seed_gives_the_same_bits_on_any_threads() -> Result<()> {
    let (digits, mut layers) = (rotated_digits(100, 1), digits_layers());
    layers.insert(5, dropout_layer(0.2));
    // The wide one runs with channels in the lanes.
    let wide =
        [layers[0], convolution2d_layer(1, 64), relu_layer(), convolution2d_layer(3, 16).stride(3)];
    for layers in [layers, [&wide[..], &[dropout_layer(0.2), fully_connected_layer(1)]].concat()] {
        let net = dlnetwork(layers)?;
        let train = |threads: usize, seed: u64| {
            let options = options(Solver::Adam, 1).mini_batch_size(50).threads(threads).seed(seed);
            let trained = trainnet(&digits.images, &digits.angles, &net, Loss::Mse, options);
            trained.unwrap().0
        };
        let alone = train(1, 1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        assert_eq!(alone, pool.scope(|_| train(3, 1)));
        assert_ne!(alone, train(1, 2));
    }
    Ok(())
}

#[test]
fn a_prediction_does_not_depend_on_its_batch() -> Result<()> {
    let (digits, net) = (rotated_digits(37, 1), dlnetwork(digits_layers())?);
    let (net, _) =
        trainnet(&digits.images, &digits.angles, &net, Loss::Mse, options(Solver::Adam, 1))?;
    let all = minibatchpredict(&net, &digits.images)?;
    assert_eq!(predict(&net, &digits.images.index_axis(Axis(0), 21))?, all.row(21));
    assert_eq!(
        minibatchpredict(&net, &digits.images.slice(s![..;-3, .., .., 0]))?,
        all.slice(s![..;-3, ..])
    );
    assert_eq!(minibatchpredict(&net, &digits.images.slice(s![..0, .., .., ..]))?.dim(), (0, 1));
    Ok(())
}

#[test]
fn new_learnables_reach_the_next_prediction_but_not_a_copy() -> Result<()> {
    let convolution = convolution2d_layer(3, 64);
    let mut net =
        dlnetwork([image_input_layer([4, 4, 64]), convolution, batch_normalization_layer()])?;
    let x = Array3::ones((4, 4, 64));
    net.set_learnables(&vec![0.0; net.num_learnables()])?;
    assert_eq!(predict(&net, &x)?[0], 0.0);
    let copy = net.clone();
    net.set_learnables(&vec![1.0; net.num_learnables()])?;
    assert_eq!((predict(&net, &x)?[0].round(), predict(&copy, &x)?[0]), (578.0, 0.0));
    Ok(())
}

#[test]
fn the_stored_statistics_are_those_of_the_final_weights() -> Result<()> {
    // With one batch, prediction must then give the loss that training sees.
    let (digits, options) =
        (rotated_digits(30, 1), options(Solver::Sgdm, 5).scale_responses(false));
    let (x, t) = (&digits.images, &digits.angles);
    let (net, _) = trainnet(x, t, &regressor(), Loss::Mse, options)?;
    assert!(
        (testnet(&net, x, t, Metric::Mse)? / net.gradient(x, t, Loss::Mse)?.0 - 1.0).abs() < 1e-5
    );
    Ok(())
}

#[test]
fn no_epochs_give_weights_that_were_set_their_statistics() -> Result<()> {
    let (digits, mut net, mut noise) = (rotated_digits(30, 1), regressor(), Noise(1));
    let (x, t) = (&digits.images, &digits.angles);
    net.set_learnables(&Vec::from_iter((0..net.num_learnables()).map(|_| noise.draw())))?;
    let (settled, _) = trainnet(x, t, &net, Loss::Mse, options(Solver::Sgdm, 0))?;
    assert_eq!(settled.learnables()?, net.learnables()?);
    let (found, expected) =
        (testnet(&settled, x, t, Metric::Mse)?, net.gradient(x, t, Loss::Mse)?.0);
    assert!((found / expected - 1.0).abs() < 1e-5);
    Ok(())
}

#[test]
fn lagging_statistics_do_not_cost_the_last_weights_their_place() -> Result<()> {
    let digits = rotated_digits(30, 1);
    let (x, t) = (&digits.images, &digits.angles);
    let (last, _) = trainnet(x, t, &regressor(), Loss::Mse, options(Solver::Sgdm, 12))?;
    let validated = options(Solver::Sgdm, 12).validation_data(x, t).validation_frequency(1);
    let (net, info) = trainnet(x, t, &regressor(), Loss::Mse, validated)?;
    let error = testnet(&net, x, t, Metric::Mse)?;
    assert_eq!(info.validation, Some(error));
    assert!(error <= testnet(&last, x, t, Metric::Mse)?);
    assert!(info.validations.iter().all(|validation| error <= validation.loss));
    Ok(())
}

#[test]
fn patience_stops_and_the_best_weights_are_kept() -> Result<()> {
    // The validation targets are met halfway, and then left behind.
    let (x, t) = plane(64);
    let half = (&t + t.mean().unwrap()) / 2.0;
    let options = || {
        options(Solver::Sgdm, 50)
            .validation_data(&x, &half)
            .validation_frequency(3)
            .validation_patience(4)
    };
    let (net, info) = trainnet(&x, &t, &linear(), Loss::Mse, options())?;
    let best = info.validations.iter().min_by(|a, b| a.loss.total_cmp(&b.loss)).unwrap();
    assert!(best.iteration > 0);
    assert_eq!(info.stop, Stop::Validation { checks: 4, best_epoch: best.iteration.div_ceil(2) });
    assert_eq!((info.kept_iteration, info.batches.len()), (best.iteration, best.iteration + 12));
    assert_eq!(testnet(&net, &x, &half, Metric::Mse)?, best.loss);

    let (net, info) = trainnet(&x, &t, &linear(), Loss::Mse, options().keep_last())?;
    assert_eq!(testnet(&net, &x, &half, Metric::Mse)?, info.validations.last().unwrap().loss);
    Ok(())
}

#[test]
fn the_observer_sees_each_epoch_and_can_stop() -> Result<()> {
    let ((x, t), mut seen) = (plane(64), Vec::new());
    let observed = options(Solver::Adam, 9).observer(|epoch| {
        seen.push(*epoch);
        if epoch.index == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let (net, info) = trainnet(&x, &t, &linear(), Loss::Mse, observed)?;
    assert_eq!((info.stop, &info.epochs), (Stop::Cancelled, &seen));
    assert_eq!(net, trainnet(&x, &t, &linear(), Loss::Mse, options(Solver::Adam, 3))?.0);
    Ok(())
}

#[test]
fn divergence_is_reported_and_leaves_sound_weights() -> Result<()> {
    let (x, t) = plane(64);
    let options =
        options(Solver::Sgdm, 50).initial_learn_rate(5.0).gradient_threshold(f64::INFINITY);
    let (net, info) = trainnet(&x, &t, &linear(), Loss::Mse, options)?;
    assert!(matches!(info.stop, Stop::Diverged { .. }), "{info}");
    assert!(testnet(&net, &x, &t, Metric::Rmse)? < 10.0);
    Ok(())
}

#[test]
fn constant_data_and_a_single_sample_train() -> Result<()> {
    for samples in [1, 5] {
        let (x, t) = (Array2::from_elem((samples, 3), 7.0), Array1::from_elem(samples, 500.0));
        let (net, _) = trainnet(&x, &t, &linear(), Loss::Mse, options(Solver::Adam, 2))?;
        assert_eq!(predict(&net, &x.row(0))?[0], 500.0);
    }
    Ok(())
}

#[test]
fn partitions_cover_every_sample_once() -> Result<()> {
    let parts = training_partitions(101, [0.7, 0.2, 0.1], 4)?;
    assert_eq!(parts.each_ref().map(Vec::len), [71, 20, 10]);
    assert_ne!(parts, training_partitions(101, [0.7, 0.2, 0.1], 5)?);
    let mut all = parts.concat();
    all.sort_unstable();
    assert_eq!(all, Vec::from_iter(0..101));
    Ok(())
}

#[test]
fn the_digits_are_seeded_and_turned_clockwise() {
    let digits = rotated_digits(300, 1);
    assert_eq!(digits, rotated_digits(300, 1));
    assert_ne!(digits.images, rotated_digits(300, 2).images);
    assert!(digits.images.iter().all(|value| (0.0..=1.0).contains(value)));
    // The long axis of a 1, from the second moments of its ink, follows the angle.
    let mut error = 0.0;
    for i in (1..300).step_by(10) {
        let image = digits.images.slice(s![i, .., .., 0]);
        let mean = |f: &dyn Fn(f32, f32) -> f32| {
            let terms = image
                .indexed_iter()
                .map(|((row, column), ink)| ink * f(column as f32, -(row as f32)));
            terms.sum::<f32>() / image.sum()
        };
        let (x0, y0) = (mean(&|x, _| x), mean(&|_, y| y));
        let stretch = mean(&|x, y| (y - y0).powi(2) - (x - x0).powi(2));
        let angle = (2.0 * mean(&|x, y| (x - x0) * (y - y0))).atan2(stretch).to_degrees() / 2.0;
        error += (angle - digits.angles[i]).abs() / 30.0;
    }
    assert!(error < 6.0, "{error}");
}
