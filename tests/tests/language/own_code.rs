//! Charts over types and logic that the user already has.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use chartcheck::prelude::*;

use crate::{campaign, each_step, idle};

statechart! {
    Loyalty {
        context { points: u32 }
        events { Spend(u32 in 1..=60), #[internal] Become(LoyaltyState) }

        state Basic;
        state Silver;
        state Gold;
        on Spend(sum) do { raise!(Become(ctx.spend(sum))); }
        on Become(LoyaltyState::Silver) => Silver;
        on Become(LoyaltyState::Gold) => Gold;
    }
}

impl LoyaltyContext {
    fn spend(&mut self, sum: u32) -> LoyaltyState {
        self.points += sum;
        let tiers = [LoyaltyState::Basic, LoyaltyState::Silver, LoyaltyState::Gold];
        tiers[(self.points as usize / 50).min(2)]
    }
}

#[test]
fn a_function_computes_the_target_and_the_context() {
    let mut card = Loyalty::new();
    let steps = [49, 1, 60].map(|sum| {
        card.send(LoyaltyEvent::Spend(sum));
        (card.states()[0], card.ctx.points)
    });
    use LoyaltyState::{Basic, Gold, Silver};
    assert_eq!(steps, [(Basic, 49), (Silver, 50), (Gold, 110)]);
    let tour = Campaign::<Loyalty>::new().paths(Paths::Transitions);
    tour.coverage(|gate| gate.transitions(1.0)).check(idle).unwrap();
}

/// An application's own commands, with neither `Arbitrary` nor serde.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Command {
    Open,
    Write(u8),
    Close,
}

fn commands() -> impl Iterator<Item = Command> {
    [Command::Open, Command::Close].into_iter().chain([0, 7, 255].map(Command::Write))
}

statechart! {
    File {
        events { Do(Command in pick(commands())) }
        state Shut { on Do(Command::Open) => Open; }
        state Open { on Do(Command::Write(_)); on Do(Command::Close) => Shut; }
    }
}

#[test]
fn an_existing_enum_serves_as_the_events() {
    let body = |run: &mut Run<File>| {
        while let Some(FileEvent::Do(command)) = run.next() {
            assert!(!run.accepted() || command != Command::Write(7));
        }
    };
    let failure = campaign().check(body).unwrap_err();
    let again = campaign().reproduce(failure.to_json().unwrap(), body).unwrap();
    assert_eq!(again.events(), [Command::Open, Command::Write(7)].map(FileEvent::Do));
}

#[test]
fn a_tour_sends_every_command_of_a_list() {
    let list = Campaign::<File>::new().each_value(true).list_paths().unwrap();
    let sent = list.paths.into_iter().flat_map(|path| path.events);
    assert_eq!(sent.map(|FileEvent::Do(it)| it).collect::<BTreeSet<_>>(), commands().collect());
}

#[test]
fn data_that_cannot_be_copied_moves_through_the_states() {
    #[derive(Debug)]
    struct Parcel;
    statechart! {
        Depot {
            context { held: Option<Rc<Parcel>> }
            events { Store(Rc<Parcel>), Fetch -> Rc<Parcel> }
            state Empty { on Store(parcel) => Full do { ctx.held = Some(parcel); } }
            state Full { on Fetch => Empty do { ctx.held.take().unwrap() } }
        }
    }
    let mut depot = Depot::new();
    depot.send(DepotEvent::Store(Rc::new(Parcel)));
    let DepotReply::Fetch(parcel) = depot.send(DepotEvent::Fetch).reply else { panic!() };
    assert!(Rc::into_inner(parcel).is_some());
}

#[test]
fn each_run_has_a_logic_object_of_its_own() {
    thread_local!(static MADE: Cell<u32> = const { Cell::new(0) });
    #[derive(Debug, Clone)]
    struct Quota(u8);
    impl Quota {
        fn new() -> Self {
            MADE.set(MADE.get() + 1);
            Self(2)
        }
    }
    statechart! {
        Gate {
            context { quota: Quota = Quota::new() }
            events { Pass }
            on Pass if ctx.quota.0 > 0 do { ctx.quota.0 -= 1; }
        }
    }
    let report = campaign::<Gate>().refusals(false).runs(5).check(idle).unwrap();
    assert_eq!(report.run_lengths(), &[(2, 5)].into());
    assert!(MADE.get() >= 5);
}

/// What some other library knows of a type at run time.
enum Schema {
    Integer { least: i64, most: i64 },
    List(Box<Schema>),
}

fn convert(schema: &Schema) -> BoxedStrategy<serde_json::Value> {
    match schema {
        &Schema::Integer { least, most } => (least..=most).prop_map(Into::into).boxed(),
        Schema::List(item) => {
            prop::collection::vec(convert(item), 1..4).prop_map(Into::into).boxed()
        }
    }
}

/// It is never generated, so it needs no generator.
#[derive(Debug, Clone)]
struct Receipt;

statechart! {
    Api {
        events {
            Post(serde_json::Value in convert(&Schema::Integer { least: 1, most: 9 })),
            #[observed] Filed(Receipt),
        }
        on _;
    }
}

#[test]
fn a_function_turns_any_schema_into_a_generator() {
    each_step::<Api>(|_, event| {
        assert!(matches!(event, ApiEvent::Post(body) if (1..=9).contains(&body.as_i64().unwrap())));
    });
    let lists = convert(&Schema::List(Box::new(Schema::Integer { least: 10, most: 99 })));
    let failure = campaign::<Api>().generator("Post.0", lists).check(|run| {
        while let Some(ApiEvent::Post(body)) = run.next() {
            assert!(body.as_array().unwrap().len() < 2);
        }
    });
    let failure = failure.unwrap_err();
    assert!(
        matches!(failure.events(), [ApiEvent::Post(body)] if *body == serde_json::json!([10, 10]))
    );
}
