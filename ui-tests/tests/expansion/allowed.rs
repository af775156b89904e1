//! What may be deliberate can be allowed.

use crate::{assert_one_error, errors_in};

/// Each has one mistake, on the item after `@`.
const CASES: [(&str, &str); 6] = [
    ("unreachable_state", "state A; @ state B { state Inner { auto => C; } } state C;"),
    ("unreachable_state", "state A; state C; @ state B { auto => C; }"),
    ("unhandled_event", "events { @ Go }"),
    ("shadowed_transition", "events { Go } on Go; @ on Go if true;"),
    ("eventless_cycle", "state A { auto => B; } state B { @ auto => A; }"),
    ("impossible_done", "state A { @ on done; }"),
];

#[test]
fn a_check_is_off_on_the_item_or_the_chart_that_allows_it() {
    for (check, body) in CASES {
        let (allow, bare) = (format!("#[allow({check})]"), body.replace('@', ""));
        assert_one_error(&format!("M {{ {bare} }}"), &allow);
        assert_eq!(errors_in(&format!("M {{ {} }}", body.replace('@', &allow))), [""; 0]);
        assert_eq!(errors_in(&format!("{allow} M {{ {bare} }}")), [""; 0]);
    }
}

#[test]
fn allowing_one_check_leaves_the_others_on() {
    for (check, body) in CASES {
        let others = CASES.iter().map(|(other, _)| *other).filter(|other| *other != check);
        let others = others.collect::<Vec<_>>().join(", ");
        assert_one_error(&format!("#[allow({others})] M {{ {} }}", body.replace('@', "")), check);
    }
}

#[test]
fn a_state_passes_on_what_it_allows_only_to_those_inside_it() {
    let chart = "M {
        events { Go }
        #[allow(shadowed_transition)] state A { state Inner { on Go => B; on Go; } }
        state B { on Go; on Go; }
    }";
    assert_one_error(chart, "shadowed_transition");
}
