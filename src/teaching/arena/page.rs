//! One self-contained page that draws strength and cost against depth.

use maud::{Markup, html};

use super::entrant::Entrant;
use super::statistics::Score;
use crate::teaching::batch::page::document;
use crate::teaching::batch::table::{Table, printable};

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// A marker's outline for each program, so that they differ without colour. More are not drawn.
const MARKERS: [&str; 6] = [
    "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
    "m-4.5-4.5h9v9h-9z",
    "m0-6l6 11h-12z",
    "m0-6.5l6.5 6.5l-6.5 6.5l-6.5-6.5z",
    "m0 6l6-11h-12z",
    "m-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
];
const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 330.0;
/// The plot's edges within the picture.
const LEFT: f64 = 66.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = HEIGHT - 46.0;

pub struct Measured<'a> {
    pub entrant: &'a Entrant,
    pub score: Score,
    pub evaluations_per_move: f64,
}

pub struct Page<'a> {
    pub title: &'a str,
    /// What was played, in a sentence.
    pub method: String,
    /// What a score is the share of.
    pub measure: &'a str,
    pub results: Vec<Measured<'a>>,
    /// Each with its heading.
    pub tables: Vec<(&'a str, Table)>,
}

/// A place on the vertical axis, from 0 to 1, with its label.
type Tick = (f64, String);
/// The height of a point, from 0 to 1, and the ends of its interval if it has one.
type Height = (f64, Option<(f64, f64)>);

impl Page<'_> {
    pub fn render(&self) -> String {
        let programs = self.programs();
        let body = html! { main {
            h1 { (self.title) }
            p { (self.method) }
            (legend(&programs))
            div.charts { (self.strength()) (self.cost()) }
            @for (heading, rows) in &self.tables { h2 { (heading) } (table(heading, rows)) }
        } };
        printable(&document(self.title, POLICY, STYLE, body))
    }

    /// The programs' names, from the one with the best score.
    fn programs(&self) -> Vec<&str> {
        let mut best_first = Vec::from_iter(&self.results);
        best_first.sort_by(|a, b| b.score.share.total_cmp(&a.score.share));
        let mut names = Vec::new();
        for Measured { entrant, .. } in best_first {
            if entrant.depth().is_some() && !names.contains(&entrant.name.as_str()) {
                names.push(&entrant.name);
            }
        }
        names
    }

    fn strength(&self) -> Markup {
        let ticks = (0..=5).map(|fifth| (f64::from(fifth) / 5.0, format!("{}%", 20 * fifth)));
        let random = self.results.iter().find(|result| result.entrant.depth().is_none());
        let floor = html! {
            @if let Some(y) = random.map(|result| y_of(result.score.share)) {
                path.floor d=(format!("M{LEFT} {y:.1}H{WIDTH}")) {}
                text x=(WIDTH) y=(format!("{:.1}", y - 6.0)) text-anchor="end" { "a random mover" }
            }
        };
        let caption = format!("Strength: {}, with 95% intervals", self.measure);
        let height =
            |Measured { score, .. }: &Measured| (score.share, Some((score.low, score.high)));
        self.chart(&caption, ticks.collect(), height, floor)
    }

    fn cost(&self) -> Markup {
        let digits = |result: &Measured| result.evaluations_per_move.max(1.0).log10();
        let most = self.results.iter().map(digits).fold(1.0, f64::max).ceil();
        let tick = |power| (f64::from(power) / most, format!("{}", 10f64.powi(power)));
        let caption = "Cost: evaluations a move, on a logarithmic scale";
        let ticks = (0..=most as i32).map(tick).collect();
        self.chart(caption, ticks, |result| (digits(result) / most, None), html! {})
    }

    fn chart(
        &self,
        caption: &str,
        ticks: Vec<Tick>,
        height: impl Fn(&Measured) -> Height,
        background: Markup,
    ) -> Markup {
        let mut depths =
            Vec::from_iter(self.results.iter().filter_map(|result| result.entrant.depth()));
        depths.sort();
        depths.dedup();
        let (first, last) = (f64::from(depths[0]), f64::from(depths[depths.len() - 1]));
        let unit = (WIDTH - LEFT) / (last - first + 1.0);
        let x_of = |depth: u8| LEFT + unit * (f64::from(depth) - first + 0.5);
        let programs = self.programs();
        let programs = &programs[..programs.len().min(MARKERS.len())];
        let points = |index: usize| {
            // Side by side, so that no interval hides another.
            let shift =
                (index as f64 - (programs.len() - 1) as f64 / 2.0) * (unit / 12.0).min(24.0);
            let at = |depth: &u8| {
                let is_it = |result: &&Measured| {
                    result.entrant.name == programs[index] && result.entrant.depth() == Some(*depth)
                };
                Some((x_of(*depth) + shift, height(self.results.iter().find(is_it)?)))
            };
            depths.iter().filter_map(at).collect::<Vec<_>>()
        };
        html! {
            figure {
                figcaption { (caption) }
                svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label=(caption) {
                    @for (place, label) in &ticks {
                        path.grid d=(format!("M{LEFT} {:.1}H{WIDTH}", y_of(*place))) {}
                        @let y = y_of(*place).round() + 4.0;
                        text x=(LEFT - 8.0) y=(y) text-anchor="end" { (label) }
                    }
                    @for depth in &depths {
                        @let x = x_of(*depth).round();
                        text x=(x) y=(BOTTOM + 20.0) text-anchor="middle" { (depth) }
                    }
                    text x=(LEFT.midpoint(WIDTH)) y=(HEIGHT - 6.0) text-anchor="middle" { "Depth" }
                    (background)
                    @for index in 0..programs.len() { (series(index, &points(index))) }
                }
            }
        }
    }
}

fn y_of(place: f64) -> f64 {
    BOTTOM - place * (BOTTOM - TOP)
}

fn series(index: usize, points: &[(f64, Height)]) -> Markup {
    let place = |(x, (height, _)): &(f64, Height)| format!("{x:.1} {:.1}", y_of(*height));
    let bar = |(x, (_, interval)): &(f64, Height)| {
        let (low, high) = interval.map(|(low, high)| (y_of(low), y_of(high)))?;
        Some(format!("M{x:.1} {low:.1}h-5h10h-5V{high:.1}h-5h10"))
    };
    html! {
        g class=(format!("series s{index}")) {
            polyline points=(points.iter().map(place).collect::<Vec<_>>().join(" ")) {}
            @for point in points {
                @if let Some(bar) = bar(point) { path.interval d=(bar) {} }
                path.marker d=(format!("M{}{}", place(point), MARKERS[index])) {}
            }
        }
    }
}

fn legend(programs: &[&str]) -> Markup {
    html! {
        p.legend {
            @for (index, (name, marker)) in programs.iter().zip(MARKERS).enumerate() {
                span {
                    svg class=(format!("series s{index}")) viewBox="0 0 16 16" aria-hidden="true" {
                        path.marker d=(format!("M8 8{marker}")) {}
                    }
                    (name)
                }
            }
            @if programs.len() > MARKERS.len() {
                span { "Only the best " (MARKERS.len()) " of " (programs.len()) " are drawn." }
            }
        }
    }
}

fn table<'a>(name: &str, Table(rows): &'a Table) -> Markup {
    let is_figure = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit() || "-<".contains(c));
    let holds_figures = |column: usize| rows[1..].iter().all(|row| is_figure(&row[column]));
    let figures = Vec::from_iter((0..rows[0].len()).map(holds_figures));
    let cells = |row: &'a Vec<String>| row.iter().zip(figures.iter().copied());
    html! {
        div.scroller tabindex="0" role="region" aria-label=(name) { table {
            tr { @for (cell, is_figure) in cells(&rows[0]) { th.figure[is_figure] { (cell) } } }
            @for row in &rows[1..] {
                tr { @for (cell, is_figure) in cells(row) { td.figure[is_figure] { (cell) } } }
            }
        } }
    }
}
