//! Marks lie where the axes say they do.

use ndarray::{Array4, array};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use shallownet::plot::*;

use crate::reader::{Page, Picture, RED, assert_near, plot, read_number};

const NAN: f64 = f64::NAN;

#[test]
fn a_line_passes_through_its_points_and_breaks_at_nan() {
    let table =
        array![[0.0, 3.0], [1.0, -2.0], [2.0, NAN], [3.0, 7.0], [NAN, 1.0], [5.0, 0.5], [6.0, 4.0]];
    let figure = plot(Mark::line(table.column(0), table.column(1)));
    let (page, picture) = (Page::of(&figure), Picture::of(&figure));
    let parts = page.paths("stroke", RED);
    assert_eq!(parts.len(), 2);
    assert_near(
        &parts.concat(),
        &[page.at(0.0, 3.0), page.at(1.0, -2.0), page.at(5.0, 0.5), page.at(6.0, 4.0)],
    );
    assert_near(&page.dots(), &[page.at(3.0, 7.0)]);
    assert!(picture.is_red(page.at(0.5, 0.5)) && !picture.is_red(page.at(2.0, 2.5)));
}

#[test]
fn tick_labels_are_true_for_any_range() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    for _ in 0..1000 {
        let centre = rng.random_range(-1.0..1.0) * 10f64.powi(rng.random_range(-40..40));
        let width = centre.abs() * 10f64.powf(rng.random_range(-10.0..2.0));
        let ends = [centre - width, centre + width];
        let page = Page::of(&plot(Mark::scatter(ends, ends)));
        for (axis, name) in ["x ", "y "].into_iter().enumerate() {
            let added = page
                .texts()
                .iter()
                .find_map(|text| text.strip_prefix(name))
                .map_or(0.0, |rest| read_number(&rest.replace([' ', '+'], "")).unwrap());
            assert!((3..=12).contains(&page.ticks(axis).len()), "{ends:?}: {:?}", page.texts());
            for (end, dot) in ends.iter().zip(page.dots()) {
                let expected = page.locate(axis, end + added, |value| value);
                assert!((dot[axis] - expected).abs() < 0.1, "{ends:?}: {:?}", page.texts());
            }
        }
    }
}

#[test]
fn shared_leading_digits_move_to_the_axis_label() {
    let page = Page::of(&plot(Mark::line([1e9 - 1.0, 1e9 + 1.0], [0.0, 1e-18])));
    assert_eq!(page.texts()[..5], ["−1.0", "−0.5", "0.0", "0.5", "1.0"]);
    assert!(page.texts().contains(&"x − 10⁹") && page.texts().contains(&"2×10⁻¹⁹"));
}

#[test]
fn a_log_axis_places_by_logarithm_and_counts_what_it_cannot_show() {
    for y in [[1e-12, 3e4], [20.0, 23.0], [0.7, 40.0], [3.0, 9.0]] {
        let mark = Mark::scatter(0..4, [y[0], y[1], 0.0, -1.0]);
        let page = Page::of(&Figure::new(Plot::new("x", Axis::new("y").log()).mark(mark)));
        let expected =
            [0, 1].map(|x| [page.locate(0, x as f64, |x| x), page.locate(1, y[x], f64::ln)]);
        assert_near(&page.dots(), &expected);
        assert!(page.texts().contains(&"y (2 ≤ 0 not shown)"));
    }
}

#[test]
fn integer_axes_have_whole_ticks_and_equal_axes_a_true_diagonal() {
    let whole = Plot::new(Axis::new("x").integer(), Axis::new("y").integer())
        .mark(Mark::line([0, 2], [4, 4]));
    assert_eq!(Page::of(&Figure::new(whole)).texts(), ["0", "1", "2", "3", "4", "5", "x", "y"]);

    let marks = [Mark::scatter([0, 10], [30, 50]), Mark::sloped(2.0, -10.0).color(RED)];
    let page = Page::of(&Figure::new(Plot::new("x", "y").equal_axes().marks(marks)).size(700, 400));
    let ([left, bottom], [right, top]) = (page.at(0.0, 0.0), page.at(50.0, 50.0));
    assert!((right - left - (bottom - top)).abs() < 0.05);
    // The axes run from −2 to 52.
    assert_near(&page.paths("stroke", RED)[0], &[page.at(4.0, -2.0), page.at(31.0, 52.0)]);
}

#[test]
fn histograms_share_bins_and_stack() {
    let marks =
        [Mark::histogram([0.0, 0.5, 1.0, 3.0]), Mark::histogram([0.2, 2.0, NAN]).color(RED)];
    let page = Page::of(&Figure::new(Plot::new("x", "n").bins(3).marks(marks)));
    let check = |color, expected: &[[f64; 3]]| {
        let middles = page
            .paths("fill", color)
            .into_iter()
            .flat_map(|bar| [bar[2][1], bar[0][1]].map(|y| [bar[0][0].midpoint(bar[1][0]), y]));
        let expected =
            expected.iter().flat_map(|&[x, from, to]| [page.at(x, from), page.at(x, to)]);
        assert_near(&middles.collect::<Vec<_>>(), &expected.collect::<Vec<_>>());
    };
    check(Color::series(0), &[[0.5, 0.0, 2.0], [1.5, 0.0, 1.0], [2.5, 0.0, 1.0]]);
    check(RED, &[[0.5, 2.0, 3.0], [2.5, 1.0, 2.0]]);
}

#[test]
fn bars_stems_segments_bands_and_references_span_their_values() {
    let bars = plot(Mark::bars([1, 2], [3.0, -1.0]));
    let (page, picture) = (Page::of(&bars), Picture::of(&bars));
    let probes = [(1.0, 2.9), (2.0, -0.9), (2.0, 0.1), (1.5, 0.1)];
    assert_eq!(probes.map(|(x, y)| picture.is_red(page.at(x, y))), [true, true, false, false]);

    let check = |mark: Mark, paint: &str, corners: &[(f64, f64)]| {
        let page = Page::of(&plot(mark));
        let expected: Vec<_> = corners.iter().map(|&(x, y)| page.at(x, y)).collect();
        assert_near(&page.paths(paint, RED).concat(), &expected);
    };
    check(Mark::stems([1, 2], [3, -1]), "stroke", &[(1., 3.), (1., 0.), (2., 0.), (2., -1.)]);
    check(
        Mark::segments([1, 2], [3, 4], [5, 1]),
        "stroke",
        &[(1., 5.), (1., 3.), (2., 4.), (2., 1.)],
    );
    check(Mark::band([2, 1], [0, 1], [5, 3]), "fill", &[(1., 3.), (2., 5.), (2., 0.), (1., 1.)]);
    check(Mark::limits(-2.0, 3.0), "stroke", &[(-0.04, -2.), (1.04, -2.), (-0.04, 3.), (1.04, 3.)]);

    let page = Page::of(&Figure::new(
        Plot::new("x", "y").marks([Mark::vertical(9.0).color(RED), Mark::highlight(2.0, 5.0)]),
    ));
    assert_near(&page.dots(), &[page.at(2.0, 5.0)]);
    assert!(
        page.paths("stroke", RED)[0].iter().all(|end| (end[0] - page.at(9.0, 5.0)[0]).abs() < 0.05)
    );
}

#[test]
fn cells_are_shaded_by_value_under_their_text() {
    let figure = Figure::new(
        Cells::new(&array![[101.0, 707.0], [NAN, 303.0]], "").rows("", ["top", "foot"]),
    );
    let (page, picture) = (Page::of(&figure), Picture::of(&figure));
    let at = |text: &str| {
        let label = page.all("text").into_iter().find(|label| label.text == text).unwrap();
        [label.number("x"), label.number("y")]
    };
    let shade = |text| picture.color([at(text)[0], at(text)[1] + 15.0]);
    // Entries 0, 85 and 255 of matplotlib's viridis.
    assert_eq!(
        ["101", "303", "707"].map(shade),
        [Color(68, 1, 84), Color(49, 104, 142), Color(253, 231, 37)]
    );
    assert_eq!(
        [at("top")[1], at("foot")[1], at("2")[0]],
        [at("707")[1], at("303")[1], at("707")[0]]
    );
}

#[test]
fn a_tile_keeps_the_order_of_samples_rows_columns_and_channels() {
    let mut images = Array4::<f32>::zeros((3, 2, 4, 3));
    images[[2, 0, 3, 0]] = 1.0;
    let figure = Figure::new(Tile::new(&images));
    let (page, picture) = (Page::of(&figure), Picture::of(&figure));
    let boxes: Vec<_> = page
        .all("image")
        .iter()
        .map(|image| ["x", "y", "width", "height"].map(|a| image.number(a)))
        .collect();
    assert!(boxes[1][0] > boxes[0][0] && boxes[2][0] == boxes[0][0] && boxes[2][1] > boxes[0][1]);
    for ((image, row, column), &red) in images.index_axis(ndarray::Axis(3), 0).indexed_iter() {
        let [x, y, width, height] = boxes[image];
        let centre =
            [x + width * (column as f64 + 0.5) / 4.0, y + height * (row as f64 + 0.5) / 2.0];
        assert_eq!(picture.color(centre), Color(255 * red as u8, 0, 0));
    }
}

#[test]
fn a_surface_has_a_row_for_each_y_and_hides_what_is_behind_it() {
    let z = array![[0.0, 1.0, 0.5], [0.2, 0.3, 0.9]];
    let nodes = Mark3::scatter([0, 1, 1, 0], [0, 0, 5, 5], [0.0, 1.0, 0.3, 0.2]);
    let plot =
        Plot3::new("", "", "").mark(Mark3::wireframe(0..3, [0, 5], &z).color(RED)).mark(nodes);
    let page = Page::of(&Figure::new(plot));
    assert!(page.dots().iter().all(|dot| page.paths("stroke", RED)[1].contains(dot)));

    // The same scene as vectors and as an image: a lid, with a point under it or over it.
    for side in [12, 100] {
        let scene = |height: f64| {
            let grid = ndarray::Array1::linspace(-1.0, 1.0, side);
            let lid = Mark3::surface(&grid, &grid, &ndarray::Array2::<f64>::zeros((side, side)));
            let plot = Plot3::new("", "", Axis::new("").include(-1.0).include(1.0));
            let figure =
                Figure::new(plot.mark(lid).mark(Mark3::scatter([0], [0], [height]).color(RED)));
            Picture::of(&figure).bytes.chunks(3).any(|pixel| pixel[..2] == [255, 0])
        };
        assert_eq!([scene(0.3), scene(-0.3)], [true, false]);
    }
}

#[test]
fn links_join_their_blocks() {
    let page = Page::of(&Figure::new(
        Diagram::new(["a", "b", "c"].map(Block::new)).link(0, 1, "").link(2, 0, "").link(0, 2, ""),
    ));
    let block_near = |[x, y]: [f64; 2]| {
        page.all("rect")[1..].iter().position(|rect| {
            let [left, top, width, height] = ["x", "y", "width", "height"].map(|a| rect.number(a));
            (left - 1.0..left + width + 1.0).contains(&x)
                && (top - 1.0..top + height + 1.0).contains(&y)
        })
    };
    let (shafts, heads) = (page.paths("stroke", Color::INK), page.paths("fill", Color::INK));
    let ends: Vec<_> = shafts
        .iter()
        .zip(heads)
        .map(|(shaft, head)| [shaft[0], head[0]].map(|end| block_near(end).unwrap()))
        .collect();
    assert_eq!(ends, [[0, 1], [2, 0], [0, 2]]);
}
