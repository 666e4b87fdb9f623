//! Text stays text, in its place, whatever it says.

use shallownet::plot::*;
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

use crate::gallery::{MARKUP, figures};
use crate::reader::{Element, Page, Picture, RED, plot};

/// The left, top, right and bottom of a text's ink, as a font library measures it without kerning,
/// and whether it is slanted, which leaves it no tight box.
fn ink(text: &Element, face: &FontRef) -> ([f64; 4], bool) {
    let metrics = face.glyph_metrics(Size::unscaled(), LocationRef::default());
    let (mut corners, mut pen) = (Vec::new(), 0.0);
    for glyph in text.text.chars().map(|c| face.charmap().map(c).unwrap_or_default()) {
        for b in metrics.bounds(glyph).iter() {
            let sides = [b.x_min, b.x_max].map(|x| [b.y_min, b.y_max].map(|y| (x, y)));
            corners.extend(sides.concat().iter().map(|&(x, y)| (pen + f64::from(x), f64::from(y))));
        }
        pen += f64::from(metrics.advance_width(glyph).unwrap());
    }
    let before = ["start", "middle", "end"].iter().position(|own| text.is("text-anchor", own));
    let (start, size) = (pen * before.unwrap() as f64 / 2.0, text.number("font-size") / 2048.0);
    let [angle, centre_x, centre_y] = text.transform("rotate").unwrap_or([0.0; 3]);
    let [right, down] = text.transform("translate").unwrap_or([0.0; 2]);
    let ([scale], (sin, cos)) =
        (text.transform("scale").unwrap_or([1.0]), angle.to_radians().sin_cos());
    let mut ink = [f64::MAX, f64::MAX, f64::MIN, f64::MIN];
    for (x, y) in corners {
        let x = text.number("x") + size * (x - start) - centre_x;
        let y = text.number("y") - size * y - centre_y;
        let (x, y) = (centre_x + x * cos - y * sin, centre_y + x * sin + y * cos);
        let (x, y) = (right + scale * x, down + scale * y);
        ink = [ink[0].min(x), ink[1].min(y), ink[2].max(x), ink[3].max(y)];
    }
    (ink, (sin * cos).abs() > 1e-3)
}

#[test]
fn no_text_is_cut_off_or_overlaps_another() {
    let face = FontRef::new(dejavu::sans::regular()).unwrap();
    for (name, figure) in figures() {
        let [width, height] = Page::of(&figure).size();
        for zoom in [1.0, 0.8, 1.5] {
            let page =
                Page::of(&figure.clone().size((width * zoom) as u32, (height * zoom) as u32));
            let ([width, height], texts) = (page.size(), page.all("text"));
            let boxes: Vec<_> = texts.iter().map(|text| (&text.text, ink(text, &face))).collect();
            for (index, &(text, (a, slanted))) in boxes.iter().enumerate() {
                let room = [a[0], a[1], width - a[2], height - a[3]];
                assert!(room.iter().all(|&room| room > 2.0), "{name} at {zoom}: {text} is cut off");
                for &(other, (b, _)) in boxes[..index].iter().filter(|other| !slanted && !other.1.1)
                {
                    let apart = a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1];
                    assert!(apart, "{name} at {zoom}: {text} overlaps {other}");
                }
            }
        }
    }
}

#[test]
fn a_png_has_its_text_where_the_svg_has() {
    let face = FontRef::new(dejavu::sans::regular()).unwrap();
    // No pair of these letters is kerned.
    let figure = Figure::new(Plot::new("x", "mµÜ²").title("glüh (Ω)"));
    let (page, picture) = (Page::of(&figure), Picture::of(&figure));
    for wanted in ["mµÜ²", "glüh (Ω)"] {
        let text = page.all("text").into_iter().find(|text| text.text == wanted).unwrap();
        let expected = ink(text, &face).0;
        let around = |axis: usize| {
            let halves = (2.0 * expected[axis]) as i32 - 6..(2.0 * expected[axis + 2]) as i32 + 6;
            halves.map(|half| f64::from(half) / 2.0 + 0.25)
        };
        let pixels = around(0).flat_map(|x| around(1).map(move |y| [x, y]));
        let found = pixels
            .filter(|&at| picture.color(at).0 < 200)
            .fold([f64::MAX, f64::MAX, f64::MIN, f64::MIN], |ink, [x, y]| {
                [ink[0].min(x), ink[1].min(y), ink[2].max(x), ink[3].max(y)]
            });
        // A pixel of the PNG is half of the figure's.
        let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 0.5);
        assert!(is_near, "{wanted}: {found:?}, not {expected:?}");
    }
}

#[test]
fn figures_hold_only_shapes_and_nothing_that_could_clash_in_a_page() {
    for (name, figure) in figures() {
        for element in Page::of(&figure).0 {
            assert!(
                ["svg", "g", "rect", "path", "circle", "text", "image"].contains(&&element.tag[..])
            );
            for (key, value) in &element.attributes {
                assert!(key != "id" && key != "class" && !key.starts_with("on"), "{name}: {key}");
                match &key[..] {
                    "href" => assert!(value.starts_with("data:image/png;base64,")),
                    "aria-label" => {}
                    _ => assert!(
                        !value.contains("NaN") && !value.contains("inf"),
                        "{name}: {key}={value}"
                    ),
                }
            }
        }
    }
}

#[test]
fn users_text_comes_back_from_the_parser_as_it_went_in() {
    for (text, shown) in
        [(MARKUP, MARKUP), ("温度 θ 😀", "温度 θ 😀"), ("a\0b\r\n\u{fffe}c\x7f", "a b c")]
    {
        let figure = Figure::new(Plot::new(text, text).title(text)).title(text);
        let page = Page::of(&figure);
        assert_eq!(page.texts().iter().filter(|found| **found == shown).count(), 4);
        assert!(page.0[0].is("aria-label", shown));
        figure.to_png().unwrap();
    }
}

#[test]
fn a_long_name_keeps_both_ends() {
    for filler in ["é", "\u{301}"] {
        let page = Page::of(&plot(
            Mark::line([1], [1]).name(format!("start{}end", filler.repeat(100_000))),
        ));
        let name = page.texts()[0];
        assert!(
            name.starts_with("start")
                && name.contains('…')
                && name.ends_with("end")
                && name.len() < 1000
        );
    }
}

#[test]
fn the_legend_is_clear_of_the_data_and_is_shared_when_alike() {
    let full =
        || Plot::new("x", "y").mark(Mark::bars([0, 1], [1, 1]).color(RED).name("everywhere"));
    let figure = Figure::column([full(), full().mark(Mark::horizontal(-1e6))]);
    let page = Page::of(&figure);
    let names: Vec<_> =
        page.all("text").into_iter().filter(|text| text.text == "everywhere").collect();
    assert_eq!(names.len(), 1);
    let bars = page.paths("fill", RED);
    assert!(bars.concat().iter().all(|corner| corner[1] > names[0].number("y") + 3.0));
    assert_eq!(bars[0][0][0], bars[2][0][0], "stacked panels line up");
    assert!(Picture::of(&figure).is_red([names[0].number("x") - 15.0, names[0].number("y") - 4.0]));
}

#[test]
fn the_colours_of_the_sets_are_not_given_to_other_series() {
    assert!(
        (0..20)
            .map(Color::series)
            .all(|color| ![Color::TRAINING, Color::VALIDATION, Color::TEST].contains(&color))
    );
}

#[test]
fn any_mixture_of_extreme_values_draws() {
    let values = [
        0.0,
        -1.0,
        5e-324,
        1e-300,
        1.0,
        1.0 + f64::EPSILON,
        1e15,
        f64::MAX,
        f64::MIN,
        f64::INFINITY,
        f64::NAN,
    ];
    let axes = [Axis::new(""), Axis::new("").log(), Axis::new("").integer()];
    for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
        for axis in &axes {
            let (x, y, z) = ([a, b], [b, a], ndarray::array![[a, b], [b, b]]);
            let marks = [
                Mark::line(x, y),
                Mark::bars(x, y),
                Mark::stems(x, y),
                Mark::band(x, y, x),
                Mark::histogram(x),
                Mark::sloped(a, b),
                Mark::limits(a, b),
            ];
            let mut panels = Vec::from(
                marks.map(|mark| Panel::from(Plot::new(axis.clone(), axis.clone()).mark(mark))),
            );
            panels.push(
                Plot3::new(axis.clone(), "", axis.clone()).mark(Mark3::surface(x, y, &z)).into(),
            );
            panels.push(Cells::new(&z, axis.clone()).into());
            let page = Page::of(&Figure::grid(3, panels));
            let [width, height] = page.size();
            for [x, y] in
                page.all("path").iter().flat_map(|path| path.parts().concat()).chain(page.dots())
            {
                assert!(
                    (0.0..width).contains(&x) && (0.0..height).contains(&y),
                    "{a:e}, {b:e}, {axis:?}: {x}, {y}"
                );
            }
        }
    }
}
