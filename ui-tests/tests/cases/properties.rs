use std::collections::HashMap;

use chartcheck::prelude::*;

statechart! {
    Mistaken {
        events { Go }
        on Go;

        always "bounded" within 3: true;
        respond "half": true;
        until "no bound" within: true => false;
        eventually "wrong unit" within 3kg: true;
    }
}

statechart! {
    Stock {
        context { count: u8, prices: HashMap<u8, u8> }
        events { Go }
        on Go;
    }
}

chartcheck::model_test! {
    #[options(paths = transition)]
    fn misspelt for Stock {
        on _ => {},
    }
}

fn main() {
    Explorer::<Stock>::new().check().assert_holds();
}
