//! The report for other programs.

use serde_json::{Map, Value, json};

use crate::{ChartSummary, Summary};

const VERSION: u32 = 1;

impl Summary {
    /// The report as JSON. Its `version` changes only when a field goes or changes its meaning.
    pub fn json(&self) -> String {
        let rejected = self.rejected.iter().map(
            |rejected| json!({ "file": rejected.path.to_string_lossy(), "why": rejected.why }),
        );
        let outdated = self.outdated.iter().map(
            |((name, since), records)| json!({ "name": name, "since": since, "records": records }),
        );
        let report = json!({
            "version": VERSION,
            "charts": self.charts.iter().map(chart_json).collect::<Value>(),
            "unmet_demands": self.unmet_demands(),
            "outdated": outdated.collect::<Value>(),
            "rejected": rejected.collect::<Value>(),
        });
        format!("{report:#}\n")
    }
}

fn chart_json(chart: &ChartSummary) -> Value {
    let dimensions = chart.coverage.dimensions().map(|(title, dimension)| {
        let dimension = json!({
            "covered": dimension.covered(),
            "total": dimension.total(),
            "ratio": dimension.ratio(),
            "unlisted": dimension.unlisted(),
            "items": dimension.items(),
        });
        (title.to_owned(), dimension)
    });
    let tests = chart.records.iter().map(|record| {
        json!({
            "package": record.package,
            "target": record.target,
            "name": record.name,
            "shard": record.shard,
            // As text, which no reader rounds.
            "seed": record.seed.map(|seed| seed.to_string()),
            "budget": record.budget,
            "runs": record.runs,
            "steps": record.steps,
            "stop": record.stop,
            "failure": record.failure.as_ref().map(|failure| &failure.report),
        })
    });
    let properties = chart.properties().into_iter().map(|property| {
        json!({
            "text": property.title(),
            "location": property.location,
            "met": property.is_met(),
            "satisfied": property.satisfied,
            "failed": property.failed,
            "inconclusive": property.inconclusive,
            "untriggered": property.untriggered,
            "bound_out_of_reach": property.bound_out_of_reach,
        })
    });
    let outline = chart.outline();
    json!({
        "name": outline.name,
        "id": outline.id,
        "file": outline.file,
        "fingerprint": chart.fingerprint,
        "coverage": dimensions.collect::<Map<_, _>>(),
        "labels": chart.labels(),
        "properties": properties.collect::<Value>(),
        "tests": tests.collect::<Value>(),
    })
}
