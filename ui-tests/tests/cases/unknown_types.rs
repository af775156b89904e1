use chartcheck::prelude::*;

statechart! {
    Store {
        context { items: BTreeMap<u8, u8> }
        events { Put { key: Key }, Get -> Valeu }
        on Put;
        on Get do { panic!() }
    }
}

chartcheck::model_test! {
    fn unknown_chart for Stor {
        on Put => (),
        compare 1 == ctx.items.len();
    }
}

fn main() {}
