//! A figure of every kind, and the awkward cases. `SHALLOWNET_GALLERY` names a folder to save
//! them in, to look at.

use ndarray::{Array1, Array2, Array4, array};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use shallownet::plot::*;

pub const MARKUP: &str = "</text><script>alert(\"&amp;\")</script>]]>";
const LONG: &str =
    "Compressive strength of the concrete sample after curing in water for 28 days (MPa), batch 7";

pub fn noise(count: usize, seed: u64) -> Array1<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array1::from_shape_fn(count, |_| rng.sample(StandardNormal))
}

/// Saves a file to look at, if a folder for that is named.
pub fn keep(name: &str, bytes: &[u8]) {
    if let Some(folder) = std::env::var_os("SHALLOWNET_GALLERY") {
        std::fs::write(std::path::Path::new(&folder).join(name), bytes).unwrap();
    }
}

fn interval() -> Plot {
    let x = Array1::<f64>::linspace(0.0, 9.0, 45);
    let y = x.mapv(f64::sin);
    Plot::new("Input", "Output")
        .mark(Mark::band(&x, &y - 0.4, &y + 0.4).name("95% interval"))
        .mark(Mark::line(&x, &y).name("Network"))
}

fn peaks() -> Figure {
    let height = |x: f64, y: f64| {
        3.0 * (1.0 - x).powi(2) * (-x * x - (y + 1.0).powi(2)).exp()
            - 10.0 * (x / 5.0 - x.powi(3) - y.powi(5)) * (-x * x - y * y).exp()
            - (-(x + 1.0).powi(2) - y * y).exp() / 3.0
    };
    let (x, y) = (Array1::linspace(-3.0, 3.0, 30), Array1::linspace(-3.0, 3.0, 40));
    let z = Array2::from_shape_fn((40, 30), |(row, column)| height(x[column], y[row]));
    let [u, v] = [1, 2].map(|seed| noise(1500, seed).mapv(|value| 3.0 * (0.7 * value).tanh()));
    let points = Mark3::scatter(&u, &v, u.iter().zip(&v).map(|(&u, &v)| height(u, v)));
    let marks = [
        ("Data", Mark3::surface(&x, &y, &z)),
        ("Network", Mark3::wireframe(&x, &y, &z)),
        ("Block", points),
    ];
    Figure::row(
        marks.map(|(title, mark)| {
            Plot3::new("Input x", "Input y", "Height").title(title).mark(mark)
        }),
    )
}

fn diagram() -> Diagram {
    let steps = || (-12..=12).map(|x| f64::from(x) / 4.0);
    let layer = |name, size| Block::new(name).detail(size).color(Color::series(0));
    Diagram::new([
        Block::new("Input").detail("13"),
        layer("Hidden", "10 tansig").curve(steps().map(f64::tanh)),
        layer("Output layer", "1 purelin").curve(steps()),
        Block::new(LONG).detail("1"),
    ])
    .link(0, 1, "delays 1:2")
    .link(1, 2, "")
    .link(2, 3, "")
    .link(0, 2, "")
    .link(1, 1, "1:2")
    .link(2, 1, "delays 1:4")
}

fn grids() -> Figure {
    let classes = ["setosa", "versicolor", "virginica", "all"];
    let counts =
        array![[50.0, 0.0, 0.0, f64::NAN], [0.0, 47.0, 1.0, f64::NAN], [0.0, 3.0, 49.0, f64::NAN]];
    let text = |count: &f64| {
        if count.is_nan() { "98%".into() } else { format!("{count}\n{:.1}%", count / 1.5) }
    };
    let confusion = Cells::new(&counts, Axis::new("Samples").integer())
        .title("Confusion")
        .rows("Predicted", &classes[..3])
        .columns("True", classes)
        .texts(counts.iter().map(text));
    let errors =
        Array2::from_shape_fn((30, 12), |(row, column)| 0.9f64.powi((row * column / 3) as i32));
    let search = Cells::new(&errors, Axis::new("MSE").log())
        .columns(LONG, (0..12).map(|n| format!("{LONG} {n}")));
    let images = Array4::from_shape_fn((14, 28, 28, 1), |(image, row, column, _)| {
        let (sin, cos) = (image as f32 / 4.0).sin_cos();
        (-((row as f32 - 13.5) * sin + (column as f32 - 13.5) * cos).powi(2) / 6.0).exp()
    });
    let tile = Tile::new(&images).title("Images").captions((0..14).map(|n| format!("{}°", 14 * n)));
    Figure::grid(2, [Panel::from(confusion), search.into(), tile.into(), diagram().into()])
}

fn ranges() -> Figure {
    let nan = f64::NAN;
    let both = |title: &str, values: &[f64]| {
        Plot::new("x", "").title(title).mark(Mark::line(values, values))
    };
    let log = |title: &str, y: &[f64]| {
        Plot::new("x", Axis::new("y").log()).title(title).mark(Mark::line(0..y.len(), y))
    };
    let counts = |title: &str, x: Axis, values: &[f64]| {
        Plot::new(x, "n").title(title).mark(Mark::histogram(values))
    };
    let panels = [
        both("far from zero", &[1e9 - 1.0, 1e9 + 1.0]),
        both("tiny", &[-1e-18, 3e-18]),
        both("constant", &[5.0, 5.0]),
        both("one point", &[0.0]),
        both("nothing finite", &[nan, f64::INFINITY]),
        both("gaps", &[1.0, 2.0, nan, 3.0, nan, 4.0, 5.0]),
        both("all of f64", &[f64::MIN, f64::MAX]),
        both("negative offset", &[-1234.5678, -1234.5671]),
        log("zeros", &[100.0, 1.0, 0.0, -1.0, 0.1, 0.01]),
        log("none positive", &[0.0, -1.0]),
        log("narrow", &[20.1, 20.4]),
        log("wide", &[5e-324, f64::MAX]),
        counts("one value", "x".into(), &[3.0; 7]),
        counts("whole numbers", Axis::new("x").integer(), &[1.0, 2.0, 2.0, 5.0]),
        counts("log bins", Axis::new("x").log(), &[0.0, 0.1, 2.0, 2.1, 500.0]),
        counts("empty", "x".into(), &[]),
    ];
    Figure::grid(4, panels).size(1100, 900)
}

fn names() -> Figure {
    let many = (0..30).map(|n| Mark::line([0, 1], [0, n]).name(format!("class {n}")));
    let odd = [MARKUP, "a\0b\x1b\u{ffff}\nc", "Давление, θ (°C)", "温度 😀", "לחץ", LONG];
    let odd = odd.iter().enumerate().map(|(n, name)| Mark::scatter([n], [n]).name(*name));
    let solid = Plot3::new(LONG, LONG, LONG).mark(Mark3::scatter(
        [1e9, 1e9 + 1.0],
        [-1e-18, 3e-18],
        [0, 2_000_000],
    ));
    let panels = [
        Panel::from(Plot::new(LONG, LONG).title(LONG).marks(many)),
        Plot::new(MARKUP, "W".repeat(5000)).title(MARKUP).marks(odd).into(),
        solid.into(),
    ];
    Figure::row(panels).title(LONG.repeat(4))
}

pub fn figures() -> Vec<(&'static str, Figure)> {
    let general = [
        ("interval", Figure::new(interval())),
        ("peaks", peaks()),
        ("diagram", Figure::new(diagram())),
        ("grids", grids()),
        ("ranges", ranges()),
        ("names", names()),
    ];
    crate::named::figures().unwrap().into_iter().chain(general).collect()
}

#[test]
fn every_figure_is_saved_as_its_extension_says() -> shallownet::Result<()> {
    let scratch = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("SHALLOWNET_GALLERY")
        .map_or(scratch.path().into(), std::path::PathBuf::from);
    for (name, figure) in figures() {
        let (svg, png) = (folder.join(format!("{name}.SVG")), folder.join(format!("{name}.png")));
        figure.save(&svg)?;
        figure.save(&png)?;
        let page = crate::reader::Page::parse(&std::fs::read_to_string(svg).unwrap());
        let pixels = crate::reader::Picture::decode(&std::fs::read(png).unwrap());
        assert_eq!(pixels.size.map(f64::from), page.size().map(|side| 2.0 * side));
    }
    Ok(())
}
