use chartcheck::prelude::*;
use zoo::unseen::wizard::{Obs, Op, Wizard};

use super::Charted;

statechart! {
    /// A loan application of 30 pages, three of which ask a question.
    pub Form {
        context {
            residence: Option<u8>,
            pension: Option<u8>,
            term: Option<u8>,
        }
        events { Next, Back, Choose(u8 in 0..=3), Reset }

        on Reset => Welcome do { (ctx.residence, ctx.pension, ctx.term) = (None, None, None); }

        state Welcome { on Next => Terms; }
        state Terms { on Next => Name; on Back => Welcome; }
        state Name { on Next => Birth; on Back => Terms; }
        state Birth { on Next => Contact; on Back => Name; }
        state Contact { on Next => Residence; on Back => Birth; }
        state Residence {
            on Choose(answer) do { ctx.residence = Some(answer); }
            on Next if ctx.residence.is_some() => Address;
            on Back => Contact;
        }
        state Address { on Next => Landlord; on Back => Residence; }
        state Landlord { on Next => Household; on Back => Address; }
        state Household { on Next => Dependants; on Back => Landlord; }
        state Dependants { on Next => Employer; on Back => Household; }
        state Employer { on Next => Role; on Back => Dependants; }
        state Role { on Next => Salary; on Back => Employer; }
        state Salary { on Next => Bonuses; on Back => Role; }
        state Bonuses { on Next => Pension; on Back => Salary; }
        state Pension {
            on Choose(answer) do { ctx.pension = Some(answer); }
            on Next if ctx.pension.is_some() => Savings;
            on Back => Bonuses;
        }
        state Savings { on Next => Shares; on Back => Pension; }
        state Shares { on Next => Property; on Back => Savings; }
        state Property { on Next => Debts; on Back => Shares; }
        state Debts { on Next => Cards; on Back => Property; }
        state Cards { on Next => Expenses; on Back => Debts; }
        state Expenses { on Next => Insurance; on Back => Cards; }
        state Insurance { on Next => Purpose; on Back => Expenses; }
        state Purpose { on Next => Term; on Back => Insurance; }
        state Term {
            on Choose(answer) do { ctx.term = Some(answer); }
            on Next if ctx.term.is_some() => Amount;
            on Back => Purpose;
        }
        state Amount { on Next => Guarantor; on Back => Term; }
        state Guarantor { on Next => Documents; on Back => Amount; }
        state Documents { on Next => Consent; on Back => Guarantor; }
        state Consent { on Next => Review; on Back => Documents; }
        state Review { on Next => Receipt; on Back => Consent; }
        state Receipt;
    }
}

/// The states, by the system's page numbers.
#[rustfmt::skip]
const PAGES: [FormState; 30] = {
    use FormState::*;
    [
        Welcome, Terms, Name, Birth, Contact, Residence, Address, Landlord, Household, Dependants,
        Employer, Role, Salary, Bonuses, Pension, Savings, Shares, Property, Debts, Cards, Expenses,
        Insurance, Purpose, Term, Amount, Guarantor, Documents, Consent, Review, Receipt,
    ]
};

impl Charted for Wizard {
    type Chart = Form;

    fn op(event: FormEvent) -> Op {
        match event {
            FormEvent::Next => Op::Next,
            FormEvent::Back => Op::Back,
            FormEvent::Choose(answer) => Op::Choose(answer),
            FormEvent::Reset => Op::Reset,
        }
    }

    fn agrees(run: &Run<Form>, actual: &Obs) -> bool {
        let (model, page) = (run.model(), PAGES[actual.page]);
        let shown: &[Option<u8>] = match page {
            FormState::Residence => &[model.ctx.residence],
            FormState::Pension => &[model.ctx.pension],
            FormState::Term => &[model.ctx.term],
            FormState::Receipt => &[model.ctx.residence, model.ctx.pension, model.ctx.term],
            _ => &[],
        };
        model.is(page) && actual.shown.iter().eq(shown.iter().flatten())
    }
}
