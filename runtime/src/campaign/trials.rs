//! Each path as a test of its own, through libtest-mimic.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use libtest_mimic::Trial;

use super::Campaign;
use super::conduct::Job;
use crate::machine::Chart;
use crate::run::Run;
use crate::store::Saved;
use crate::traverse::paths::{Plan, Strategy};

thread_local! {
    /// A plan cannot leave its thread, so each thread makes it once for all the trials that share a name.
    static PLANS: RefCell<Vec<(Weak<str>, Rc<Plan>)>> = const { RefCell::new(Vec::new()) };
}

fn plan<C: Chart>(name: &Arc<str>, campaign: &Campaign<C>) -> Result<Rc<Plan>, String> {
    let key = Arc::downgrade(name);
    let known =
        PLANS.with_borrow(|plans| Some(Rc::clone(&plans.iter().find(|(k, _)| k.ptr_eq(&key))?.1)));
    known.map(Ok).unwrap_or_else(|| {
        let plan = Rc::new(campaign.plan()?.1);
        PLANS.with_borrow_mut(|plans| plans.push((key, Rc::clone(&plan))));
        Ok(plan)
    })
}

/// One test for each path of a campaign, named `name::PATH`, and `name::saved_failures`, which replays
/// what any of them has saved. If there can be no paths, there is one test, which fails and says why.
///
/// Pass them to [`libtest_mimic::run`] in a test target that has `harness = false`.
#[track_caller]
pub fn trials<C: Chart>(
    name: &str,
    campaign: fn() -> Campaign<C>,
    body: fn(&mut Run<C>),
) -> Vec<Trial> {
    let (name, file): (Arc<str>, _) = (name.into(), std::panic::Location::caller().file());
    let paths = match plan(&name, &campaign()) {
        Ok(plan) => plan,
        Err(why) => return vec![Trial::test(&*name, move || Err(why.into()))],
    };
    paths.notes.iter().for_each(|note| eprintln!("{name}: {note}"));
    let trial = |title: &str, path: Option<usize>| {
        let name = Arc::clone(&name);
        Trial::test(format!("{name}::{title}"), move || {
            let mut campaign = campaign().name(&*name);
            if let Some(path) = path {
                let mut one = plan(&name, &campaign)?.share(&|nth| nth == path);
                one.notes.clear();
                let one = Strategy::Planned(Rc::new(one));
                campaign =
                    campaign.saved(Saved::Off).with_paths(|options| options.strategy = Some(one));
            } else if campaign.options.saved == Saved::Off {
                return Ok(());
            } else {
                campaign = campaign.saved(Saved::Only);
            }
            Campaign::run_with(campaign.options, file, Job::Search, &mut |run| body(run))?;
            Ok(())
        })
    };
    let each = paths.paths.iter().enumerate().map(|(nth, path)| trial(&path.name, Some(nth)));
    [trial("saved_failures", None)].into_iter().chain(each).collect()
}
