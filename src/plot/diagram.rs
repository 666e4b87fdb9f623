//! A block diagram: boxes in a row, joined by arrows.

use super::color::Color;
use super::panel::{Company, Content, Drawing, panel};
use super::sketch::{Anchor, Item, Label, Paint, Path, Point, Rect, Sketch};
use super::text::{self, LABEL, SMALL};
use super::values::{Extent, Values, collect, fraction};
use crate::error::PlotError;

const MAX_BLOCKS: usize = 200;
const MAX_TEXT: f64 = 150.0;
const MAX_WIDTH: f64 = 1_400.0;
const LINE: f64 = 17.0;
const ICON: [f64; 2] = [40.0, 26.0];
/// The distance between the arrows that pass over or under the row.
const LANE: f64 = 24.0;

/// One box of a [`Diagram`].
#[derive(Clone, Debug)]
pub struct Block {
    name: String,
    details: Vec<String>,
    curve: Vec<f64>,
    color: Color,
}

impl Block {
    /// A grey box with a name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), details: Vec::new(), curve: Vec::new(), color: Color::GREY }
    }

    /// Adds a line of smaller text.
    pub fn detail(mut self, line: impl Into<String>) -> Self {
        self.details.push(line.into());
        self
    }

    /// Adds an icon: the curve through evenly spaced `heights`, such as a transfer function's.
    pub fn curve(self, heights: impl Values) -> Self {
        Self { curve: collect(heights), ..self }
    }

    /// Sets the colour of the outline and the icon.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    fn height(&self) -> f64 {
        LINE * (1 + self.details.len()) as f64
            + if self.curve.is_empty() { 0.0 } else { ICON[1] + 10.0 }
    }

    fn width(&self) -> f64 {
        text::width(&self.name, LABEL).max(text::widest(&self.details, SMALL)).clamp(56.0, MAX_TEXT)
    }

    fn draw(&self, sketch: &mut Sketch, rect: Rect) {
        let (color, tint) = (self.color, self.color.mix(Color::WHITE, 0.93));
        sketch.add(Item::Box(rect, 7.0, Paint::outline(color, 1.2).filled(tint)));
        let x = rect.centre()[0];
        let mut y = (LINE - self.height()) / 2.0;
        sketch.text(Label::new(
            &text::fit(&self.name, LABEL, MAX_TEXT),
            [x, y],
            LABEL,
            Anchor::Middle,
        ));
        if !self.curve.is_empty() {
            let (icon, range) = (
                Rect::around([x, y + 13.0 + ICON[1] / 2.0], ICON[0], ICON[1]),
                Extent::of(&self.curve),
            );
            let points =
                self.curve.iter().enumerate().filter(|(_, z)| z.is_finite()).map(|(index, &z)| {
                    let across = index as f64 / (self.curve.len() - 1).max(1) as f64;
                    let up = Some(fraction(z, range.min, range.max))
                        .filter(|up| up.is_finite())
                        .unwrap_or(0.5);
                    [icon.left + across * ICON[0], icon.bottom - up * ICON[1]]
                });
            sketch.stroke(Path::through(points), color, 1.8, false);
            y += ICON[1] + 10.0;
        }
        for detail in &self.details {
            y += LINE;
            let text = text::fit(detail, SMALL, MAX_TEXT);
            sketch.text(
                Label::new(&text, [x, y], SMALL, Anchor::Middle).colored(Color::INK.mix(tint, 0.2)),
            );
        }
    }
}

/// [`Block`]s from left to right. Links that skip ahead pass above them, and feedback below.
///
/// ```
/// use shallownet::plot::{Block, Diagram, Figure};
///
/// let tanh = (-12..=12).map(|x| (f64::from(x) / 4.0).tanh());
/// let diagram = Diagram::new([Block::new("Input"), Block::new("Hidden").curve(tanh)])
///     .link(0, 1, "")
///     .link(1, 1, "delays 1:2");
/// assert!(Figure::new(diagram).to_svg()?.contains(">delays 1:2<"));
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Diagram {
    title: String,
    blocks: Vec<Block>,
    links: Vec<(usize, usize, String)>,
}

panel!(Diagram);

impl Diagram {
    /// Blocks with no links yet.
    pub fn new(blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { title: String::new(), blocks: blocks.into_iter().collect(), links: Vec::new() }
    }

    /// Adds an arrow between two blocks, counted from 0. The label may be empty.
    pub fn link(mut self, from: usize, to: usize, label: impl AsRef<str>) -> Self {
        self.links.push((from, to, text::fit(label.as_ref(), SMALL, MAX_TEXT)));
        self
    }

    /// The boxes, centred on y = 0 and spaced for the labels between them.
    fn boxes(&self) -> Vec<Rect> {
        let height = self.blocks.iter().map(Block::height).fold(0.0, f64::max) + 20.0;
        let mut left = 0.0;
        let place = |(index, block): (usize, &Block)| {
            let rect = Rect::new([left, -height / 2.0], block.width() + 24.0, height);
            let onward = self.links.iter().filter(|link| (link.0, link.1) == (index, index + 1));
            left = rect.right + text::widest(onward.map(|link| &link.2), SMALL).max(20.0) + 22.0;
            rect
        };
        self.blocks.iter().enumerate().map(place).collect()
    }
}

impl Content for Diagram {
    fn prepare(&self) -> Result<Box<dyn Drawing + '_>, PlotError> {
        let blocks = self.blocks.len();
        PlotError::check_count(blocks, "blocks", MAX_BLOCKS)?;
        if let Some(block) =
            self.links.iter().map(|link| link.0.max(link.1)).find(|&block| block >= blocks)
        {
            return Err(PlotError::Link { block, blocks });
        }
        let (mut sketch, boxes) = (Sketch::default(), self.boxes());
        self.blocks.iter().zip(&boxes).for_each(|(block, rect)| block.draw(&mut sketch, *rect));
        let mut bounds = boxes[0].union(boxes[blocks - 1]);

        // Short links take the inner lanes and the inner ports, so that nested ones do not cross.
        let mut links: Vec<_> = self.links.iter().collect();
        links.sort_by_key(|link| link.0.abs_diff(link.1));
        let mut joined = vec![false; blocks];
        let mut detours: Vec<(usize, usize, bool, f64)> = Vec::new();
        for &(from, to, ref label) in links {
            let (start, end) = (boxes[from], boxes[to]);
            if to == from + 1 && !std::mem::replace(&mut joined[from], true) {
                arrow(&mut sketch, &[[start.right, 0.0], [end.left, 0.0]]);
                let at = [start.right.midpoint(end.left) - 2.0, -11.0];
                sketch.text(Label::new(label, at, SMALL, Anchor::Middle));
                continue;
            }
            let (first, last, above) = (from.min(to), from.max(to), to > from);
            let crossed = detours.iter().filter(|d| d.2 == above && d.0 <= last && first <= d.1);
            let lane = 1.0 + crossed.map(|detour| detour.3).fold(0.0, f64::max);
            detours.push((first, last, above, lane));

            let side = if above { -1.0 } else { 1.0 };
            let (edge, level) = (side * start.bottom, side * (start.bottom + lane * LANE - 6.0));
            let spread = (4.0 + 10.0 * lane).min(34.0);
            let (left, right) =
                (boxes[first].centre()[0] - spread, boxes[last].centre()[0] + spread);
            let (out, back) = if above { (left, right) } else { (right, left) };
            arrow(&mut sketch, &[[out, edge], [out, level], [back, level], [back, edge]]);
            sketch.text(Label::new(
                label,
                [out.midpoint(back), level + side * 10.0],
                SMALL,
                Anchor::Middle,
            ));
            bounds = bounds.union(Rect::new([out, level], 0.0, 0.0));
        }
        let bounds = sketch.bounds_with(bounds).grown(2.0);
        Ok(Box::new(Prepared { sketch, bounds }))
    }
}

/// A line through `points` with a head at its end. Its last stretch is level or upright.
fn arrow(sketch: &mut Sketch, points: &[Point]) {
    let (before, tip) = (points[points.len() - 2], points[points.len() - 1]);
    let [dx, dy] = [0, 1].map(|i| (tip[i] - before[i]).clamp(-1.0, 1.0));
    let back = |by: f64, aside: f64| [tip[0] - by * dx - aside * dy, tip[1] - by * dy + aside * dx];
    let shaft = points[..points.len() - 1].iter().copied().chain([back(6.0, 0.0)]);
    sketch.stroke(Path::through(shaft), Color::INK, 1.2, false);
    let head = Path::through([back(0.5, 0.0), back(8.5, 3.5), back(8.5, -3.5)]);
    sketch.path(head, Paint::fill(Color::INK));
}

struct Prepared {
    sketch: Sketch,
    bounds: Rect,
}

impl Drawing for Prepared {
    fn size(&self, _: Company) -> [f64; 2] {
        let shrink = (MAX_WIDTH / self.bounds.width()).min(1.0);
        [(self.bounds.width() * shrink).max(240.0), (self.bounds.height() * shrink).max(40.0)]
    }

    fn draw_data(&self, sketch: &mut Sketch, frame: Rect) {
        sketch.place(&self.sketch, self.bounds, frame);
    }
}
