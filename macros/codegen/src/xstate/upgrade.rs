//! Spells a v4 chart as v5 does, for export.

use jzon::JsonValue;

/// The chart with v4's `cond`, `internal` and `in` spelt as in v5.
pub(super) fn as_v5(mut chart: JsonValue) -> String {
    fn each(value: &mut JsonValue, visit: fn(&mut JsonValue)) {
        if value.is_array() { value.members_mut().for_each(visit) } else { visit(value) }
    }

    fn under(value: &mut JsonValue, keys: &[&str], visit: fn(&mut JsonValue)) {
        let entries = value.entries_mut().filter(|(key, _)| keys.is_empty() || keys.contains(key));
        entries.for_each(|(_, value)| each(value, visit));
    }

    fn transition(value: &mut JsonValue) {
        let [cond, internal, within] = ["cond", "internal", "in"].map(|key| value.remove(key));
        if !cond.is_null() {
            value["guard"] = cond;
        }
        if internal == false && !value.has_key("reenter") {
            value["reenter"] = true.into();
        }
        if !within.is_null() {
            let test = jzon::object! { "type": "xstate.stateIn", params: { stateValue: within } };
            value["guard"] = match value.remove("guard") {
                JsonValue::Null => test,
                own => jzon::object! { "type": "xstate.and", params: { guards: [own, test] } },
            };
        }
    }

    fn state(value: &mut JsonValue) {
        under(value, &["always", "onDone"], transition);
        under(value, &["on", "after"], |map| under(map, &[], transition));
        under(value, &["invoke"], |invoke| under(invoke, &["onDone", "onError"], transition));
        under(value, &["states"], |map| under(map, &[], state));
    }

    state(&mut chart);
    chart.pretty(2)
}
