//! A failure on the page: its trace beside the chart, its report and its attachments.

use std::fmt::Write;

use chartcheck::record::TraceStep;
use chartcheck::{Attachment, Bar};

use super::{code, figure, section};
use crate::escape::{xml, xml_lines};
use crate::words::test_name;
use crate::{ChartSummary, Diagram};

pub(super) fn failures(chart: &ChartSummary) -> String {
    let (mut out, mut picture) = (String::new(), None);
    for (record, failure) in chart.failures() {
        _ = writeln!(out, "<article>\n<h4>✗ {}</h4>", xml(&test_name(record)));
        if !failure.trace.is_empty() {
            let picture = picture.get_or_insert_with(|| Diagram::new(chart.outline()).picture(""));
            let figure =
                figure(picture, "The active states and the transitions just taken are bold.");
            _ = writeln!(out, "<div class=\"trace\">\n{}{figure}</div>", steps(&failure.trace));
        }
        _ = writeln!(out, "<pre>{}</pre>", xml_lines(&failure.report));
        out.extend(failure.attachments.iter().map(attachment));
        out += "</article>\n";
    }
    section("Failures", out)
}

fn steps(trace: &[TraceStep]) -> String {
    let numbers = |all: &[usize]| all.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
    let (mut rows, mut active) = (String::new(), &[][..]);
    for step in trace {
        active = if step.active.is_empty() { active } else { &step.active };
        _ = writeln!(
            rows,
            "<tr data-active=\"{}\" data-took=\"{}\"><td>{}</td><td>{}</td><td>{}<br><span class=\"soft\">{}</span></td></tr>",
            numbers(active),
            numbers(&step.took),
            xml(&step.label) + if step.prefix { " <span class=\"soft\">prefix</span>" } else { "" },
            code(&step.event),
            xml(&step.states),
            code(&step.changes),
        );
    }
    format!(
        "<div><p><button data-by=\"-1\">← Back</button> <button data-by=\"1\">Forward →</button></p>\n\
         <div class=\"steps\" tabindex=\"0\"><table><tbody>\n{rows}</tbody></table></div></div>\n"
    )
}

fn attachment(attachment: &Attachment) -> String {
    let (name, content) = match attachment {
        Attachment::Text { name, text } => (name, format!("<pre>{}</pre>", xml_lines(text))),
        Attachment::Image { name, media_type, base64 } => {
            let source = xml(&format!("data:{media_type};base64,{base64}"));
            (name, format!("<img alt=\"{}\" src=\"{source}\">", xml(name)))
        }
        Attachment::Timeline { name, bars } => (name, timeline(bars)),
        _ => return String::new(),
    };
    format!("<details open><summary>{}</summary>{content}</details>\n", xml(name))
}

/// A grid with a row for each lane and a column for each moment, so that a bar is as wide as its label.
fn timeline(bars: &[Bar]) -> String {
    let mut moments: Vec<_> =
        bars.iter().flat_map(|bar| [Some(bar.start), bar.end]).flatten().collect();
    moments.sort_unstable();
    moments.dedup();
    let column = |time: u64| 2 + moments.partition_point(|&moment| moment < time);
    let (mut lanes, mut out) = (Vec::new(), String::from("<div class=\"timeline\">\n"));
    for bar in bars {
        let row = 1 + lanes.iter().position(|&lane| lane == &bar.lane).unwrap_or(lanes.len());
        if row > lanes.len() {
            lanes.push(&bar.lane);
            _ = writeln!(out, "<b style=\"grid-area:{row}/1\">{}</b>", xml(&bar.lane));
        }
        let (from, to) = (column(bar.start), bar.end.map_or(moments.len() + 2, column) + 1);
        let (class, sign) = if bar.marked { (" marked", "✗ ") } else { ("", "") };
        let open = if bar.end.is_none() { " …" } else { "" };
        _ = writeln!(
            out,
            "<code class=\"bar{class}\" style=\"grid-row:{row};grid-column:{from}/{to}\">{sign}{}{open}</code>",
            xml(&bar.label)
        );
    }
    out + "</div>"
}
