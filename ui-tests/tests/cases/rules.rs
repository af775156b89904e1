chartcheck::model_test! {
    fn twice {
        let mut count = 0;

        rule add { count += 1; assert!(count > 0); }
        rule add { count += 2; }
        rule leave { return; }
        rule untyped(n in 0..3) {}

        #[sampled(0)]
        always "small": count < 9;
    }

    fn no_rules {
        always "nothing": true;
    }

    #[options(concurrent)]
    fn on_threads {
        rule roll { draw!(0..6); }
    }
}

fn main() {}
