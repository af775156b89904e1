//! Saves a model in mid-run, and goes on with the copy that is restored.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Scenario, snapshot};
use crate::fault::{Blame, Fault, place};
use crate::machine::Chart;
use crate::report::contrast;
use crate::run::Run;

/// Replaces a model with what its JSON gives back, if that is the same.
fn reload<C: Chart + Serialize + DeserializeOwned>(model: &mut C) -> Result<(), String> {
    let json = serde_json::to_string(model)
        .map_err(|error| format!("the model cannot be saved as JSON: {error}"))?;
    let restored = serde_json::from_str(&json)
        .map_err(|error| format!("the saved model cannot be restored: {error}"))?;
    let (before, after) = (snapshot(model), snapshot(&restored));
    if before != after {
        let mut lines = before.lines().chain([""]).zip(after.lines().chain([""]));
        let (before, after) = lines.find(|(before, after)| before != after).unwrap_or_default();
        let sides = contrast(("saved", before), ("restored", after));
        return Err(format!("the model is not the same once saved and restored\n{sides}"));
    }
    *model = restored;
    Ok(())
}

impl<C: Chart + Serialize + DeserializeOwned> Scenario<C> {
    /// Saves the model as JSON, restores it, and goes on with the copy. The scenario fails if either cannot
    /// be done, or if the copy has another [`snapshot`].
    #[track_caller]
    pub fn reload(&mut self) -> &mut Self {
        let reloaded = reload(&mut self.checking().live.model);
        self.trail.note("reload", String::new());
        match reloaded {
            Ok(()) => self,
            Err(why) => self.fail(why),
        }
    }
}

impl<C: Chart + Serialize + DeserializeOwned> Run<C> {
    /// Saves the model as JSON, restores it, and goes on with the copy. The run fails, with the chart at
    /// fault, if either cannot be done or if the copy has another [`snapshot`].
    #[track_caller]
    pub fn reload(&mut self) {
        if let Err(why) = reload(&mut self.live.model) {
            let at = place(std::panic::Location::caller());
            Fault::new(Blame::ChartProperty, "run.reload()", Some(at)).saying(why).raise();
        }
    }
}
