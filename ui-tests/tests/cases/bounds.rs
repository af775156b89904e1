use chartcheck::prelude::*;
// trybuild builds a binary, from which a real `#[test]` would be left out unchecked.
use rustversion::stable as test;

#[derive(Clone, Debug)]
struct Plain;

#[derive(Debug, Default)]
struct NoClone;

#[derive(Clone, Default)]
struct NoDebug;

statechart! {
    Fields {
        context { plain: Plain, file: NoClone, secret: NoDebug }
    }
}

statechart! {
    Payloads {
        events { Open { file: NoClone in Just(()).prop_map(|()| NoClone) }, Tell(NoDebug in pick([NoDebug])) }
        on Open | Tell;
    }
}

statechart! {
    Store {
        events { Put { value: Plain }, Get -> Plain }
        on Put;
        on Get do { Plain }
    }
}

chartcheck::model_test! {
    fn store for Store {
        on Put => (),
        on Get => Plain,
    }
}

fn main() {}
