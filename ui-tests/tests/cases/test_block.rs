use chartcheck::prelude::*;
// trybuild builds a binary, from which a real `#[test]` would be left out unchecked.
use rustversion::stable as test;

statechart! {
    Door {
        context { opened: u32 }
        events { Open, Close, Set { level: u8 }, Count -> u32 }

        state Shut { state Locked; on Open => Ajar; }
        state Ajar { on Close => Shut; }
        on Set;
        on Count do { ctx.opened }
    }
}

chartcheck::model_test! {
    fn misses_an_event for Door {
        on Open | Set => (),
        on Count => 0,
    }

    fn unknown_names for Door {
        on Opn => (),
        on Set { levl } => (),
        on _ => (),

        in Ajr { }
        in Shut.Lockd { }
        always "shut": is!(Sht);
    }

    fn wrong_types for Door {
        let count = 0_u32;

        on Count => "none",
        on Set { level } if level => (),
        on _ => count.opn(),

        compare count == "none";
        compare count == ctx.opend;
        never "negative": count;
    }

    fn bad_lines for Door {
        on Open -> (),
        on Close => (),
        let late = 1;
        compare 1;
        always "open": true;
        alwys "shut": true;
    }

    fn taken_names for Door {
        on Set { level: run } => drop(run),
        on ctx @ Open => drop(ctx),
        on _ => (),
    }

    fn one_name_twice for Door {
        on _ => (),

        sometimes "open": is!(Ajar);
        sometimes "open": ctx.opened > 9;
    }

    fn no_chart { }

    fn more_than_states for Door {
        on _ => (),

        never "both": is!(Shut && Ajar);
        always "early": now!(1).is_zero();
    }

    fn two_on_one_line for Twins {
        in Lid.Up { }
    }
}

statechart! {
    Twins { parallel Both { state A { state Lid { state Up; } } state B { state Lid { state Up; } } } }
}

fn main() {}
