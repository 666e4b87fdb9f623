//! Writing HTML. Every text passes through here, and is escaped.

use crate::plot::render;

const MOST_CHARS: usize = 1_000;
/// A longer list or table ends by saying how much more there is.
pub(super) const MOST_ROWS: usize = 300;
/// A longer table starts folded.
const OPEN_ROWS: usize = 24;

pub(super) struct Html(String);

/// Rows of text. The first `labels` cells of each name it, and the others are numbers.
pub(super) struct Table {
    pub labels: usize,
    /// Headings over the columns, and how many each spans.
    pub groups: Vec<(&'static str, usize)>,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many more rows there would be.
    pub omitted: usize,
}

impl Table {
    pub fn new(labels: usize, headings: &[&str]) -> Self {
        let headings = headings.iter().map(ToString::to_string).collect();
        Self { labels, groups: Vec::new(), headings, rows: Vec::new(), omitted: 0 }
    }
}

impl Html {
    pub fn new(title: &str) -> Self {
        let (title, style) = (escape(title), include_str!("style.css"));
        Self(format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" \
             content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>{title}</h1>\n"
        ))
    }

    pub fn finish(self) -> String {
        self.0 + "</body>\n</html>\n"
    }

    /// An element that holds `text`, unless that is empty.
    pub fn element(&mut self, tag: &'static str, text: &str) {
        if !text.is_empty() {
            self.0 += &format!("<{tag}>{}</{tag}>\n", escape(text));
        }
    }

    pub fn within(&mut self, tag: &'static str, content: impl FnOnce(&mut Self)) {
        self.0 += &format!("<{tag}>");
        content(self);
        self.0 += &format!("</{tag}>\n");
    }

    pub fn list(&mut self, tag: &'static str, heading: &str, items: &[String]) {
        if items.is_empty() {
            return;
        }
        self.within(tag, |html| {
            html.element("h3", heading);
            html.within("ul", |html| {
                items.iter().take(MOST_ROWS).for_each(|item| html.element("li", item))
            });
            html.more(items.len().saturating_sub(MOST_ROWS));
        });
    }

    pub fn facts(&mut self, facts: &[(String, String)]) {
        self.within("dl", |html| {
            for (name, value) in facts.iter().take(MOST_ROWS) {
                html.0 += &format!("<dt>{}</dt><dd>{}</dd>\n", escape(name), escape(value));
            }
        });
        self.more(facts.len().saturating_sub(MOST_ROWS));
    }

    pub fn table(&mut self, heading: &str, table: &Table) {
        if table.rows.is_empty() {
            return;
        }
        let open = if table.rows.len() <= OPEN_ROWS { " open" } else { "" };
        self.0 += &format!("<details{open}><summary>{}</summary><table><thead>", escape(heading));
        if !table.groups.is_empty() {
            self.0 += &format!("<tr><td colspan=\"{}\"></td>", table.labels);
            for (name, span) in &table.groups {
                self.0 += &format!("<th colspan=\"{span}\" class=\"group\">{}</th>", escape(name));
            }
            self.0 += "</tr>";
        }
        self.row("th", &table.headings, table.labels);
        self.0 += "</thead><tbody>\n";
        table.rows.iter().for_each(|row| self.row("td", row, table.labels));
        self.0 += "</tbody></table>";
        self.more(table.omitted);
        self.0 += "</details>\n";
    }

    fn row(&mut self, tag: &str, cells: &[String], labels: usize) {
        self.within("tr", |html| {
            for (index, cell) in cells.iter().enumerate() {
                let class = if index < labels { " class=\"label\"" } else { "" };
                html.0 += &format!("<{tag}{class}>{}</{tag}>", escape(cell));
            }
        });
    }

    fn more(&mut self, count: usize) {
        if count > 0 {
            self.element("p", &format!("And {count} more."));
        }
    }

    /// `svg` comes from a figure, which has escaped its own text.
    pub fn figure(&mut self, title: &str, svg: &str, caption: &str) {
        self.within("figure", |html| {
            html.element("h3", title);
            html.0 += svg;
            html.element("figcaption", caption);
        });
    }
}

fn escape(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARS) {
        Some((end, _)) => render::escape(&text[..end]) + "…",
        None => render::escape(text),
    }
}
