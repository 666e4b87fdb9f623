//! Reads a figure as a person would: positions come from the tick labels, not from the library.

use std::collections::HashMap;

use roxmltree::Document;
use shallownet::plot::{Color, Figure, Mark, Plot};

pub const RED: Color = Color(255, 0, 0);

pub fn plot(mark: Mark) -> Figure {
    Figure::new(Plot::new("x", "y").mark(mark.color(RED)))
}

#[derive(Debug)]
pub struct Element {
    pub tag: String,
    pub text: String,
    /// Its own, and those of the groups around it.
    pub attributes: HashMap<String, String>,
}

impl Element {
    pub fn is(&self, name: &str, value: impl ToString) -> bool {
        self.attributes.get(name) == Some(&value.to_string())
    }

    pub fn number(&self, name: &str) -> f64 {
        self.attributes[name].parse().unwrap()
    }

    /// The arguments of one function of its transform.
    pub fn transform<const N: usize>(&self, function: &str) -> Option<[f64; N]> {
        let (_, rest) = self.attributes.get("transform")?.split_once(&format!("{function}("))?;
        let arguments = rest.split_once(')')?.0.split(' ').map(|number| number.parse().unwrap());
        Vec::from_iter(arguments).try_into().ok()
    }

    /// The points of each part of a path.
    pub fn parts(&self) -> Vec<Vec<[f64; 2]>> {
        let point = |pair: &str| {
            <[&str; 2]>::from(pair.split_once(',').unwrap()).map(|n| n.parse().unwrap())
        };
        let parts = self.attributes["d"].split('M').skip(1);
        parts.map(|part| part.trim_end_matches('Z').split(' ').map(point).collect()).collect()
    }
}

pub struct Page(pub Vec<Element>);

impl Page {
    pub fn of(figure: &Figure) -> Self {
        Self::parse(&figure.to_svg().unwrap())
    }

    pub fn parse(svg: &str) -> Self {
        let document = Document::parse(svg).unwrap();
        let elements = document.descendants().filter(|node| node.is_element()).map(|node| {
            let groups = node.ancestors().filter(|parent| parent.has_tag_name("g"));
            let attributes = groups.chain([node]).flat_map(|node| node.attributes());
            Element {
                tag: node.tag_name().name().into(),
                text: node.text().unwrap_or_default().into(),
                attributes: attributes.map(|a| (a.name().into(), a.value().into())).collect(),
            }
        });
        Self(elements.collect())
    }

    pub fn size(&self) -> [f64; 2] {
        ["width", "height"].map(|side| self.0[0].number(side))
    }

    pub fn all(&self, tag: &str) -> Vec<&Element> {
        self.0.iter().filter(|element| element.tag == tag).collect()
    }

    pub fn texts(&self) -> Vec<&str> {
        self.all("text").iter().map(|element| &element.text[..]).collect()
    }

    /// The parts of all paths whose `paint` ("fill" or "stroke") is `color`.
    pub fn paths(&self, paint: &str, color: Color) -> Vec<Vec<[f64; 2]>> {
        self.all("path")
            .iter()
            .filter(|path| path.is(paint, color))
            .flat_map(|path| path.parts())
            .collect()
    }

    pub fn dots(&self) -> Vec<[f64; 2]> {
        self.all("circle").iter().map(|dot| [dot.number("cx"), dot.number("cy")]).collect()
    }

    /// The value and pixel of each tick label of the x (0) or y (1) axis of a lone plot.
    pub fn ticks(&self, axis: usize) -> Vec<(f64, f64)> {
        let labels = self
            .all("text")
            .into_iter()
            .filter(|text| text.is("text-anchor", ["middle", "end"][axis]));
        // Digits of DejaVu Sans are 0.72 em tall, and stand on the baseline.
        let pixel = |text: &Element| {
            [text.number("x"), text.number("y") - 0.36 * text.number("font-size")][axis]
        };
        labels.filter_map(|text| Some((read_number(&text.text)?, pixel(text)))).collect()
    }

    /// Where `value` belongs on an axis that is even in `warp`.
    pub fn locate(&self, axis: usize, value: f64, warp: fn(f64) -> f64) -> f64 {
        let ticks = self.ticks(axis);
        let ((first, from), (last, to)) = (ticks[0], ticks[ticks.len() - 1]);
        from + (to - from) * (warp(value) - warp(first)) / (warp(last) - warp(first))
    }

    pub fn at(&self, x: f64, y: f64) -> [f64; 2] {
        [self.locate(0, x, |x| x), self.locate(1, y, |y| y)]
    }
}

pub fn read_number(label: &str) -> Option<f64> {
    let label = label.replace('−', "-");
    let Some(at) = label.find(|c| "⁻⁰¹²³⁴⁵⁶⁷⁸⁹".contains(c)) else {
        return label.parse().ok();
    };
    let lowered = |c| {
        "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|raised| raised == c).map_or("-".into(), |n| n.to_string())
    };
    let digits = label[..at].strip_suffix("×10").or(label[..at].strip_suffix('0'))?;
    format!("{digits}e{}", label[at..].chars().map(lowered).collect::<String>()).parse().ok()
}

/// Coordinates are written to 0.01 pixel, and each comparison involves a few of them.
#[track_caller]
pub fn assert_near(found: &[[f64; 2]], expected: &[[f64; 2]]) {
    let close =
        found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 0.05);
    assert!(close && found.len() == expected.len(), "found {found:?}, expected {expected:?}");
}

pub struct Picture {
    pub size: [u32; 2],
    pub bytes: Vec<u8>,
}

impl Picture {
    pub fn of(figure: &Figure) -> Self {
        Self::decode(&figure.to_png().unwrap())
    }

    pub fn decode(file: &[u8]) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        assert_eq!(frame.color_type, png::ColorType::Rgb);
        Self { size: [frame.width, frame.height], bytes }
    }

    pub fn color(&self, [x, y]: [f64; 2]) -> Color {
        let index = (2.0 * y) as usize * self.size[0] as usize + (2.0 * x) as usize;
        let [red, green, blue] = self.bytes.as_chunks().0[index];
        Color(red, green, blue)
    }

    /// Whether there is red within a pixel of this point of the figure.
    pub fn is_red(&self, [x, y]: [f64; 2]) -> bool {
        let steps = [-1.0, -0.5, 0.0, 0.5, 1.0];
        let mut near = steps.iter().flat_map(|dx| steps.map(|dy| self.color([x + dx, y + dy])));
        near.any(|Color(red, green, _)| red.saturating_sub(green) > 80)
    }
}
