include!("../src/counter.rs");

#[model_test(generator("Text.0", pick(["\"# \\ \u{202e}\n".to_owned()])))]
fn awkward_text(run: &mut Run<Counter>) {
    fail_if(run, |_, event| matches!(event, CounterEvent::Text(_, bytes) if bytes.len() > 1));
}

#[model_test]
fn no_serde(run: &mut Run<Counter>) {
    fail_if(run, |_, event| matches!(event, CounterEvent::Wrapped(foreign) if is_large(&foreign)));
}

#[model_test(generator("Add.0", chartcheck::range(100..200u32)))]
fn own_generator(run: &mut Run<Counter>) {
    overflow(run);
}

fn small() -> Counter {
    let mut counter = Counter::new();
    counter.ctx.limit = 0;
    counter
}

#[model_test(start_from = small())]
fn own_start(run: &mut Run<Counter>) {
    overflow(run);
}

#[model_test]
async fn draws(run: &mut Run<Counter>) -> Result<(), &'static str> {
    while run.next().is_some() {
        if run.draw(pick([false, true])) {
            return Err("the planted bug");
        }
    }
    Ok(())
}

#[model_test]
fn at_once(_: &mut Run<Counter>) {
    panic!("the planted bug");
}
