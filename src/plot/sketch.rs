//! The shapes, text and images that a figure is made of, whatever the format of its file.

use super::color::Color;
use super::image::Image;
use super::text;

/// The lengths of a dash and of the gap after it.
pub(super) const DASHES: [f32; 2] = [5.0, 3.0];

/// Pixels right of and below the top left corner.
pub(super) type Point = [f64; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn new([left, top]: Point, width: f64, height: f64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn around([x, y]: Point, width: f64, height: f64) -> Self {
        Self::new([x - width / 2.0, y - height / 2.0], width, height)
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        [self.left.midpoint(self.right), self.top.midpoint(self.bottom)]
    }

    pub fn grown(self, by: f64) -> Self {
        Self::around(self.centre(), self.width() + 2.0 * by, self.height() + 2.0 * by)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    /// The largest rectangle of this width-to-height ratio at the top centre.
    pub fn with_aspect(self, aspect: f64) -> Self {
        let width = self.width().min(self.height() * aspect);
        Self::new([(self.centre()[0] - width / 2.0).round(), self.top], width, width / aspect)
    }
}

/// Straight lines, in any number of parts.
#[derive(Clone, Default)]
pub(super) struct Path(pub Vec<Step>);

#[derive(Clone, Copy)]
pub(super) enum Step {
    Move(Point),
    Line(Point),
    Close,
}

impl Path {
    pub fn through(points: impl IntoIterator<Item = Point>) -> Self {
        let mut path = Self::default();
        path.add(points);
        path
    }

    pub fn add(&mut self, points: impl IntoIterator<Item = Point>) {
        let mut points = points.into_iter();
        self.0.extend(points.next().map(Step::Move));
        self.0.extend(points.map(Step::Line));
    }

    pub fn closed(mut self) -> Self {
        self.0.push(Step::Close);
        self
    }

    pub fn add_rect(&mut self, Rect { left, top, right, bottom }: Rect) {
        self.add([[left, top], [right, top], [right, bottom], [left, bottom]]);
        self.0.push(Step::Close);
    }
}

/// How a shape is filled and outlined.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub fill: Option<Color>,
    /// Of the fill only.
    pub opacity: f64,
    /// The colour and width of the outline.
    pub pen: Option<(Color, f64)>,
    pub dashed: bool,
}

impl Paint {
    pub fn fill(color: Color) -> Self {
        Self::tint(color, 1.0)
    }

    pub fn tint(color: Color, opacity: f64) -> Self {
        Self { fill: Some(color), opacity, pen: None, dashed: false }
    }

    pub fn outline(color: Color, width: f64) -> Self {
        Self { fill: None, opacity: 1.0, pen: Some((color, width)), dashed: false }
    }

    pub fn filled(self, color: Color) -> Self {
        Self { fill: Some(color), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

impl Anchor {
    /// How much of a text comes before its point.
    pub fn share(self) -> f64 {
        [0.0, 0.5, 1.0][self as usize]
    }
}

/// One line of text, centred vertically on its point.
#[derive(Clone, Copy)]
pub(super) struct Label<'a> {
    pub text: &'a str,
    pub at: Point,
    pub size: f64,
    pub anchor: Anchor,
    pub color: Color,
    /// Degrees clockwise.
    pub angle: f64,
}

impl<'a> Label<'a> {
    pub fn new(text: &'a str, at: Point, size: f64, anchor: Anchor) -> Self {
        Self { text, at, size, anchor, color: Color::INK, angle: 0.0 }
    }

    pub fn turned(self, angle: f64) -> Self {
        Self { angle, ..self }
    }

    pub fn colored(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// How far below its point the text stands.
    pub fn baseline(self) -> f64 {
        0.36 * self.size
    }

    pub fn bounds(self) -> Rect {
        let (width, height) = (text::width(self.text, self.size), 1.2 * self.size);
        let to_centre = (0.5 - self.anchor.share()) * width;
        let (sin, cos) = self.angle.to_radians().sin_cos();
        Rect::around(
            [self.at[0] + to_centre * cos, self.at[1] + to_centre * sin],
            width * cos.abs() + height * sin.abs(),
            width * sin.abs() + height * cos.abs(),
        )
    }
}

#[derive(Clone)]
pub(super) enum Item {
    Path(Path, Paint),
    /// With the radius of its corners.
    Box(Rect, f64, Paint),
    /// Its edges are not smoothed, so that no seam shows between neighbours.
    Cell(Rect, Color),
    /// Centres and their radius.
    Dots(Vec<Point>, f64, Paint),
    /// The text, and all else of its label.
    Text(String, Label<'static>),
    Image(Rect, Image),
    Group {
        items: Vec<Item>,
        shift: Point,
        scale: f64,
    },
}

/// Items from back to front, and where their text lies: a panel's margins are measured from that.
#[derive(Default)]
pub(super) struct Sketch {
    pub items: Vec<Item>,
    pub labels: Vec<Rect>,
}

impl Sketch {
    pub fn add(&mut self, item: Item) {
        self.items.push(item);
    }

    /// `rect` widened to hold all the text.
    pub fn bounds_with(&self, rect: Rect) -> Rect {
        self.labels.iter().copied().fold(rect, Rect::union)
    }

    pub fn path(&mut self, path: Path, paint: Paint) {
        if !path.0.is_empty() {
            self.add(Item::Path(path, paint));
        }
    }

    pub fn stroke(&mut self, path: Path, color: Color, width: f64, dashed: bool) {
        self.path(path, Paint { dashed, ..Paint::outline(color, width) });
    }

    pub fn text(&mut self, label: Label) {
        if !label.text.is_empty() {
            self.labels.push(label.bounds());
            let Label { text, at, size, anchor, color, angle } = label;
            let style = Label { text: "", at, size, anchor, color, angle };
            self.add(Item::Text(text::clean(text), style));
        }
    }

    /// Adds the part `from` of another sketch, centred in `to` and shrunk if need be.
    pub fn place(&mut self, other: &Self, from: Rect, to: Rect) {
        let scale = (to.width() / from.width()).min(to.height() / from.height()).min(1.0);
        let shift = [0, 1].map(|i| to.centre()[i] - scale * from.centre()[i]);
        self.add(Item::Group { items: other.items.clone(), shift, scale });
    }
}
