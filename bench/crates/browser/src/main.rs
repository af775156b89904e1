//! A step is a click on a button and a read of the count that it raised. A fresh run opens the page in a
//! new context, takes one step and closes it.

mod bare;
mod cost;

use chartcheck::prelude::*;
use chartcheck_browser::{Response, Setup, Site};
use measure::{Table, figure, number};

use cost::{Cost, Meter, median};

const ROUNDS: usize = 5;
const WARM_UP: usize = 100;
const STEPS: usize = 300;
const RUNS: usize = 8;
const PAGE: &str =
    "<!doctype html><button onclick='nextSibling.textContent++'>Add</button><p>0</p>";

statechart! {
    Counter {
        context { count: u32 }
        events { Click }
        on Click do { ctx.count += 1; }
    }
}

/// Calls `after` with the number of each step.
async fn play(run: &mut Run<Counter>, url: &str, mut after: impl FnMut(usize)) {
    let page = Setup::new().loopback_only(true).open(run, url).await;
    while run.next().is_some() {
        page.click("button").await;
        assert_eq!(page.text("p").await, run.model().ctx.count.to_string());
        after(run.steps());
    }
}

fn campaign() -> Campaign<Counter> {
    Campaign::new().seed(1).save_failures(false).record(false)
}

fn step(url: &str) -> Cost {
    let (mut meter, mut cost) = (Meter::start(), None);
    let mut after = |step| match step {
        WARM_UP => meter = Meter::start(),
        _ if step == WARM_UP + STEPS => cost = Some(meter.each_of(STEPS)),
        _ => {}
    };
    let clicks = vec![CounterEvent::Click; WARM_UP + STEPS];
    let body = |run: &mut Run<Counter>| futures::executor::block_on(play(run, url, &mut after));
    campaign().replay(Counter::new(), clicks, body).expect("the page counts");
    cost.expect("every step was taken")
}

/// The first run also starts the browser, so it is left out.
fn fresh_run(url: &str) -> Cost {
    let (mut meter, mut cost, mut runs) = (None, None, 0);
    let report = campaign().runs(1 + RUNS as u64).steps(1).check_async(async |run| {
        play(run, url, |_| {}).await;
        match &meter {
            None => meter = Some(Meter::start()),
            Some(_) if runs + 1 < RUNS => runs += 1,
            Some(meter) => cost = Some(meter.each_of(RUNS)),
        }
    });
    report.expect("the page counts");
    cost.expect("every run was played")
}

fn main() {
    let site = Site::new(|_| Response::ok().html(PAGE));
    let (url, mut costs) = (site.url("/"), [const { Vec::new() }; 5]);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    for _ in 0..ROUNDS {
        let [raw, by_element, bare_run] = runtime.block_on(bare::measure(&url)).unwrap();
        let round = [step(&url), raw, by_element, fresh_run(&url), bare_run];
        costs.iter_mut().zip(round).for_each(|(all, cost)| all.push(cost));
    }

    let names = ["step", "raw_step", "element_step", "fresh_run", "bare_fresh_run"];
    let costs = costs.map(|all| median(&all));
    let mut table = Table::new(["", "CPU ms", "wall ms"]);
    for (name, cost) in names.iter().zip(costs) {
        table.row([name.replace('_', " "), number(cost.cpu), number(cost.wall)]);
    }
    println!("{table}");
    for (name, cost) in names.iter().zip(costs) {
        figure(&format!("browser_{name}_cpu_ms"), cost.cpu);
        figure(&format!("browser_{name}_wall_ms"), cost.wall);
    }
    figure("browser_steps_per_second", 1e3 / costs[0].wall);
    figure("browser_step_over_raw_cpu", costs[0].cpu / costs[1].cpu);
    figure("browser_step_over_raw_wall", costs[0].wall / costs[1].wall);
}
