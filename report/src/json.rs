//! The report for other programs.

use serde_json::{Value, json};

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
        let mut report = json!({
            "version": VERSION,
            "unmet_demands": self.unmet_demands(),
            "outdated": outdated.collect::<Value>(),
            "rejected": rejected.collect::<Value>(),
        });
        // `json!` copies what it is given, so the large parts are moved in.
        report["charts"] = self.charts.iter().map(chart_json).collect();
        serde_json::to_string_pretty(&report).expect("its keys are text") + "\n"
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
    let mut json = json!({
        "name": outline.name,
        "id": outline.id,
        "file": outline.file,
        "fingerprint": chart.fingerprint,
    "partial": chart.partial(),
        "labels": chart.labels(),
        "properties": properties.collect::<Value>(),
        "tests": tests.collect::<Value>(),
    });
    json["coverage"] = Value::Object(dimensions.collect());
    json
}
