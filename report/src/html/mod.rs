//! The report as one page that needs no network.

mod failure;

use std::fmt::Write;

use chartcheck::{Class, Dimension, Item};

use crate::diagram::STYLE;
use crate::escape::{xml, xml_lines};
use crate::words::{
    self, GAPS, PROPERTY_COLUMNS, REQUIREMENT_COLUMNS, TEST_COLUMNS, count, fraction, percent,
    property_row, sign, test_row,
};
use crate::{ChartSummary, Diagram, Summary};

const PAGE_STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// The cells are markup already. Nothing, if there are no rows.
fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let row = |cells: [String; N]| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"));
    match rows.into_iter().map(row).collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => format!(
            "<table>\n<thead><tr><th>{}</th></tr></thead>\n<tbody>\n{rows}</tbody>\n</table>\n",
            head.join("</th><th>")
        ),
    }
}

fn section(title: &str, content: String) -> String {
    if content.is_empty() { content } else { format!("<h3>{title}</h3>\n{content}") }
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", xml(text))
}

fn badge(class: Class, word: &str) -> String {
    format!("<span class=\"badge {class}\">{} {word}</span>", sign(class))
}

fn class_badge(item: &Item) -> String {
    badge(item.class, &item.class.to_string())
}

fn place(item: &Item) -> String {
    format!("<span class=\"soft\">{}</span>", xml(&words::place(item)))
}

fn meter(dimension: &Dimension) -> String {
    let (ratio, share, fraction) = (dimension.ratio(), percent(dimension), fraction(dimension));
    format!(
        "<span class=\"meter\"><i style=\"width:{:.1}%\"></i></span> {share} <span class=\"soft\">{fraction}</span>",
        ratio * 100.0
    )
}

/// A picture that shrinks to the page, unless it is asked not to.
fn figure(picture: &str, caption: &str) -> String {
    format!(
        "<figure><figcaption>{caption} <label><input type=\"checkbox\"> Actual size</label></figcaption>\
         <div class=\"canvas\">{picture}</div></figure>\n"
    )
}

impl Summary {
    /// The report as one HTML file: each chart drawn with its coverage, and each failure as a trace
    /// that can be stepped through on the chart.
    pub fn html(&self) -> String {
        let title = xml(&self.title);
        let mut out = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{PAGE_STYLE}{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n"
        );
        for note in self.notes() {
            _ = writeln!(out, "<pre class=\"notice\">{}</pre>", xml_lines(&note));
        }
        let overview = self.charts.iter().enumerate().map(|(index, chart)| {
            let tests = match chart.failures().count() {
                0 => badge(Class::Covered, &format!("{} passed", chart.records.len())),
                failed => {
                    badge(Class::Missed, &format!("{failed} of {} failed", chart.records.len()))
                }
            };
            let link = format!("<a href=\"#chart-{index}\">{}</a>", xml(&chart.outline().name));
            [link, meter(chart.coverage.states()), meter(chart.coverage.transitions()), tests]
        });
        out += &table(["Chart", "States", "Transitions", "Tests"], overview);
        for (index, chart) in self.charts.iter().enumerate() {
            _ = write!(out, "<section id=\"chart-{index}\">\n{}</section>\n", chart_html(chart));
        }
        out + &format!("<script>\n{SCRIPT}</script>\n</body>\n</html>\n")
    }
}

fn chart_html(chart: &ChartSummary) -> String {
    let (name, coverage) = (xml(&chart.outline().name), &chart.coverage);
    let mut out = format!("<h2>{name} <small>{}</small></h2>\n", xml(&chart.caption()));
    let legend = [
        badge(Class::Covered, "covered, × its hits"),
        badge(Class::Missed, "missed, dashed"),
        badge(Class::Unreachable, "unreachable, dotted"),
    ];
    out += &figure(&Diagram::covered(coverage).picture(""), &legend.join(" "));
    out += &failure::failures(chart);

    for (heading, class) in GAPS {
        let rows =
            chart.gaps(class).map(|(title, item)| [title.into(), code(&item.name), place(item)]);
        out += &section(heading, table(["Dimension", "Name", "Where"], rows));
    }
    out += &section("Coverage", coverage.dimensions().map(dimension_html).collect());

    let requirements = coverage.requirements().items().iter().map(|item| {
        let carrier = |c: &Item| format!("{} {} {}", sign(c.class), code(&c.name), place(c));
        let carriers: Vec<_> = item.carriers.iter().map(carrier).collect();
        [code(&item.name), class_badge(item), item.hits.to_string(), carriers.join("<br>")]
    });
    out += &section("Requirements", table(REQUIREMENT_COLUMNS, requirements));

    let properties = chart.properties().into_iter().map(|property| {
        let [title, verdict, satisfied, failed, inconclusive, remarks] = property_row(&property);
        let class = if property.is_met() { Class::Covered } else { Class::Missed };
        [code(&title), badge(class, &verdict), satisfied, failed, inconclusive, xml(&remarks)]
    });
    out += &section("Properties", table(PROPERTY_COLUMNS, properties));

    let labels = chart.labels().into_iter().map(|(label, runs)| {
        let share = 100.0 * runs as f64 / chart.runs().max(1) as f64;
        [code(label), runs.to_string(), format!("{share:.1}%")]
    });
    out += &section("Labels", table(["Label", "Runs", "Share of all runs"], labels));
    let tests = chart.records.iter().map(|record| test_row(record).map(|cell| xml(&cell)));
    out + &section("Tests", table(TEST_COLUMNS, tests))
}

fn dimension_html((title, dimension): (&str, &Dimension)) -> String {
    let row =
        |item: &Item| [code(&item.name), class_badge(item), item.hits.to_string(), place(item)];
    let items = table(["Name", "Class", "Hits", "Where"], dimension.items().iter().map(row));
    let unlisted = match dimension.unlisted() {
        0 => String::new(),
        more => format!("<p class=\"soft\">And {}.</p>\n", count(more, "more unknown item")),
    };
    format!(
        "<details>\n<summary><b>{title}</b> {}</summary>\n{items}{unlisted}</details>\n",
        meter(dimension)
    )
}
