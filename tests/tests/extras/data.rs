//! Derived generators and realistic values.

use chartcheck::Saved;
use chartcheck::fake::{self, faker::address::en::CityName};
use chartcheck::prelude::*;

use crate::{campaign, minimal};

#[derive(Debug, Clone, PartialEq, Arbitrary)]
enum Shipping {
    Collect,
    Post {
        #[proptest(regex = "[A-Z]{2}[0-9]")]
        code: String,
    },
}

#[derive(Debug, Clone, PartialEq, Arbitrary)]
struct Order {
    #[proptest(strategy = "1..=99_u32")]
    quantity: u32,
    #[proptest(filter = "|cents| cents % 5 == 0")]
    cents: u16,
    #[proptest(strategy = "fake::email()")]
    email: String,
    shipping: Option<Shipping>,
}

statechart! {
    Shop {
        events { Place(Order), Join { name: String in fake::name() } }
        on _;
    }
}

fn failing_on(bad: impl Fn(&ShopEvent) -> bool) -> impl Fn(&mut Run<Shop>) {
    move |run| {
        while let Some(event) = run.next() {
            assert!(!bad(&event));
        }
    }
}

#[test]
fn a_derived_payload_keeps_its_constraints_while_it_shrinks() {
    let body = failing_on(|event| {
        let ShopEvent::Place(order) = event else { return false };
        assert!((1..100).contains(&order.quantity) && order.cents % 5 == 0);
        assert!(order.email.contains("@example."));
        order.quantity >= 40 && matches!(order.shipping, Some(Shipping::Post { .. }))
    });
    for seed in 0..4 {
        let folder = tempfile::tempdir().unwrap();
        let campaign = Campaign::new().seed(seed).failures_dir(folder.path());
        let failure = campaign.check(&body).unwrap_err();
        let [ShopEvent::Place(order)] = failure.events() else { panic!("{failure}") };
        let post = Shipping::Post { code: "AA0".into() };
        assert_eq!((order.quantity, &order.shipping), (40, &Some(post)), "{failure}");
        assert!(!failure.to_string().contains("\nalso"), "{failure}");
        assert_eq!(
            campaign.saved(Saved::Only).check(&body).unwrap_err().events(),
            failure.events()
        );
    }
}

#[test]
fn fake_values_follow_the_seed() {
    let events = |seed| {
        let mut events = Vec::new();
        let campaign = campaign::<Shop>(seed).runs(1);
        campaign.check(|run| events.extend(std::iter::from_fn(|| run.next()))).unwrap();
        events
    };
    assert!(events(1) == events(1) && events(1) != events(2));
}

#[test]
fn a_fake_value_shrinks_to_the_shortest_realistic_one_that_fails() {
    let shrunk = |seed, least: usize| {
        let long =
            |event: &ShopEvent| matches!(event, ShopEvent::Join { name } if name.len() >= least);
        let failure = campaign(seed).check(failing_on(long)).unwrap_err();
        let [ShopEvent::Join { name }] = failure.events() else { panic!("{failure}") };
        name.clone()
    };
    for seed in 0..4 {
        assert!(shrunk(seed, 0).len() <= 9 && shrunk(seed, 0).contains(' '));
        assert_eq!(shrunk(seed, 15).len(), 15);
    }
}

#[test]
fn any_faker_is_a_plain_strategy() {
    let cities = fake::of::<String, _>(CityName());
    assert_eq!(minimal(1, cities, |city| city.len() >= 12).len(), 12);
}

#[test]
fn the_standard_shapes_derive_and_a_foreign_field_takes_a_strategy() {
    use std::collections::{BTreeMap, BTreeSet};

    /// From another crate, say.
    #[derive(Debug, Clone, PartialEq)]
    struct Cents(u16);
    #[derive(Debug, Clone, Arbitrary)]
    struct Shapes {
        wide: i128,
        pair: (bool, Box<char>, ()),
        set: BTreeSet<u8>,
        map: BTreeMap<u8, Option<String>>,
        #[allow(dead_code)]
        at: std::time::SystemTime,
        #[proptest(strategy = "(5..500_u16).prop_map(Cents)")]
        price: Cents,
    }
    statechart! { Form { events { Send(Shapes) } on _; } }

    let failure = campaign::<Form>(1).check(|run| {
        while let Some(FormEvent::Send(shapes)) = run.next() {
            assert!(shapes.set.is_empty() || !shapes.pair.0);
        }
    });
    let failure = failure.unwrap_err();
    let [FormEvent::Send(least)] = failure.events() else { panic!("{failure}") };
    assert_eq!((least.wide, least.set.len(), least.map.len()), (0, 1, 0), "{failure}");
    assert_eq!(least.price, Cents(5));
}

#[test]
fn a_test_may_edit_a_derived_generator() {
    let collected = any::<Order>().prop_map(|order| Order { shipping: None, ..order });
    let shipped =
        failing_on(|event| matches!(event, ShopEvent::Place(it) if it.shipping.is_some()));
    campaign(1).runs(2).generator("Place.0", collected).check(&shipped).unwrap();
    campaign(1).runs(2).check(&shipped).unwrap_err();
}
