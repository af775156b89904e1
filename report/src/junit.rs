//! The report for a CI server's list of tests.

use std::fmt::Write;

use chartcheck::Class;

use crate::Summary;
use crate::escape::{xml, xml_lines};
use crate::words::{is_principal, test_name};

enum Outcome {
    Passed,
    Failed(String),
    Skipped(Class),
}

/// Its class, its name and its outcome.
type Case = (String, String, Outcome);

fn counts<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let failures = cases.clone().filter(|case| matches!(case.2, Outcome::Failed(_))).count();
    let skipped = cases.clone().filter(|case| matches!(case.2, Outcome::Skipped(_))).count();
    format!(r#"tests="{}" failures="{failures}" errors="0" skipped="{skipped}""#, cases.count())
}

impl Summary {
    /// The report as JUnit XML: a case for each state, transition, requirement and test. What was
    /// missed fails, and what is unreachable is skipped.
    pub fn junit(&self) -> String {
        let suites = self.suites();
        let (title, totals) =
            (xml(&self.title), counts(suites.iter().flat_map(|(_, cases)| cases)));
        let mut out = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        _ = writeln!(out, r#"<testsuites name="{title}" {totals}>"#);
        for (name, cases) in &suites {
            _ = writeln!(out, r#"  <testsuite name="{}" {}>"#, xml(name), counts(cases.iter()));
            for (class, name, outcome) in cases {
                let inside = match outcome {
                    Outcome::Passed => String::new(),
                    Outcome::Skipped(class) => format!(r#"<skipped message="{class}"/>"#),
                    Outcome::Failed(why) => {
                        let message = xml(why.lines().next().unwrap_or_default());
                        format!(r#"<failure message="{message}">{}</failure>"#, xml_lines(why))
                    }
                };
                let (class, name) = (xml(class), xml(name));
                _ = writeln!(
                    out,
                    r#"    <testcase classname="{class}" name="{name}">{inside}</testcase>"#
                );
            }
            out += "  </testsuite>\n";
        }
        out + "</testsuites>\n"
    }

    fn suites(&self) -> Vec<(&str, Vec<Case>)> {
        let mut suites = Vec::new();
        for chart in &self.charts {
            let (name, mut cases) = (&*chart.outline().name, Vec::new());
            let dimensions = (chart.coverage.dimensions()).filter(|(title, _)| is_principal(title));
            for (title, dimension) in dimensions {
                cases.extend(dimension.items().iter().map(|item| {
                    let outcome = match item.class {
                        Class::Covered => Outcome::Passed,
                        Class::Missed => Outcome::Failed(format!("missed {item}")),
                        class => Outcome::Skipped(class),
                    };
                    (format!("{name}.{title}"), item.name.clone(), outcome)
                }));
            }
            cases.extend(chart.records.iter().map(|record| {
                let failed = record.failure.as_ref().map(|failure| failure.report.clone());
                (
                    format!("{name}.tests"),
                    test_name(record),
                    failed.map_or(Outcome::Passed, Outcome::Failed),
                )
            }));
            suites.push((name, cases));
        }
        let rejected = self.rejected.iter().map(ToString::to_string);
        let problems: Vec<_> = (self.unmet_demands().into_iter().chain(rejected))
            .map(|why| {
                let name = why.lines().next().unwrap_or_default().to_owned();
                ("merge".into(), name, Outcome::Failed(why))
            })
            .collect();
        suites.extend((!problems.is_empty()).then_some(("merge", problems)));
        suites
    }
}
