//! Snapshots of a model, kept by insta.

use std::time::Duration;

use chartcheck::prelude::*;
use chartcheck_recipes::{Door, DoorEvent};

#[test]
fn an_open_door() {
    let mut scenario = Scenario::<Door>::new();
    scenario.when(DoorEvent::Open).after(Duration::from_secs(10));
    insta::assert_snapshot!("text", scenario.snapshot());
    insta::assert_json_snapshot!("json", scenario.model());
}
