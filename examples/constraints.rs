//! The rules for a hotel booking, an audit that finds what is wrong with them and with the code that
//! should keep them, and the same rules as the oracle of a model test.
//!
//! `cargo run --example constraints`

use chartcheck::constraints::Constraints;
use chartcheck::prelude::*;

#[derive(Debug, Clone, PartialEq)]
struct Booking {
    guests: u8,
    beds: u8,
    paid: u32,
}

impl Booking {
    fn add_guests(&mut self, guests: u8) {
        if self.guests + guests <= self.beds {
            self.guests += guests;
        }
    }

    /// It forgets the guests who are already booked.
    fn move_carelessly(&mut self, beds: u8) {
        self.beds = beds;
    }

    fn move_room(&mut self, beds: u8) {
        self.beds = beds.max(self.guests);
    }

    fn validate(&self) -> Result<(), &'static str> {
        match self {
            Self { guests: 0, .. } => Err("a booking has a guest"),
            _ if self.guests > self.beds => Err("there must be a bed for each guest"),
            _ => Ok(()),
        }
    }
}

fn rules() -> Constraints<Booking> {
    Constraints::new("booking")
        .rule("has a guest", |it: &Booking| it.guests > 0)
        .rule("a bed for each guest", |it| it.guests <= it.beds)
        .change("payments are kept", |old, new| new.paid >= old.paid)
}

fn bookings() -> impl Strategy<Value = Booking> {
    (0..5_u8, 0..7_u8, 0..500_u32).prop_map(|(guests, beds, paid)| Booking { guests, beds, paid })
}

statechart! {
    Desk {
        events { AddGuests(u8 in 1..=3), Move(u8 in 1..=6), Pay(u32 in 1..=100) }
        on _;
    }
}

fn play(run: &mut Run<Desk>, move_room: fn(&mut Booking, u8)) {
    let (rules, mut booking) = (rules(), Booking { guests: 1, beds: 2, paid: 0 });
    while let Some(event) = run.next() {
        let old = booking.clone();
        match event {
            DeskEvent::AddGuests(guests) => booking.add_guests(guests),
            DeskEvent::Move(beds) => move_room(&mut booking, beds),
            DeskEvent::Pay(amount) => booking.paid += amount,
        }
        run.obeys_change(&rules, &old, &booking);
    }
}

fn main() {
    let sound = rules();
    let audit = sound
        .audit(bookings())
        .save_failures(false)
        .for_all("has a bed", |it| it.beds > 0)
        .preserved_by("add_guests", 1..4_u8, Booking::add_guests)
        .preserved_by("move_room", 1..7_u8, Booking::move_room)
        .enforced_by("validate", Booking::validate)
        .counter_example("has a guest", |it| it.guests = 0)
        .mutant("payments are kept", 1..100_u32, |it, amount| it.paid = amount)
        .independent();
    println!("{}\n", audit.run().expect("the rules and the code agree"));

    let wordy = rules().rule("has a bed", |it| it.beds > 0);
    let audit = wordy
        .audit(bookings())
        .save_failures(false)
        .preserved_by("move_carelessly", 1..7_u8, Booking::move_carelessly)
        .independent();
    let findings = audit.run().expect_err("an action breaks a rule, and a rule adds nothing");
    println!("{findings}\n");
    assert_eq!(findings.problems().len(), 2);

    let campaign = Campaign::<Desk>::new().name("constraints").save_failures(false);
    campaign.check(|run| play(run, Booking::move_room)).expect("the desk keeps the rules");
    let failure = campaign.check(|run| play(run, Booking::move_carelessly));
    let failure = failure.expect_err("a guest loses a bed");
    println!("{failure}");
    assert!(matches!(failure.events(), [DeskEvent::AddGuests(1), DeskEvent::Move(1)]));
}

#[test]
fn the_example_runs() {
    main();
}
