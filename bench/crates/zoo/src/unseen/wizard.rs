//! An application form of 30 pages, any of which can start again.
//!
//! # Statechart
//!
//! Pages 0 to 29 form a line, along which `Next` and `Back` move. Page 29 is
//! the receipt, and has no `Back`. Pages 5, 14 and 23 ask a question: they take
//! `Choose`, and `Next` needs an answer. Answers are kept when going back.
//! `Reset` goes from any page to page 0 and forgets them.

use crate::{meter, workload::workload};

const RECEIPT: usize = 29;
const QUESTIONS: [usize; 3] = [5, 14, 23];
/// The system keeps its pages in sections of this many.
const SECTION: usize = 10;

/// An input.
#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// Goes to the next page.
    Next,
    /// Goes to the page before.
    Back,
    /// Answers this page's question (`0..=3`).
    Choose(u8),
    /// Starts again.
    Reset,
}

/// An observation.
#[derive(Debug, Clone, PartialEq)]
pub struct Obs {
    /// The page after the op.
    pub page: usize,
    /// The answers on show: a question's own, or all of them on the receipt.
    pub shown: Vec<u8>,
}

/// A planted bug.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    /// Going back from the last section always lands in the first.
    BackLandsInFirstSection,
    /// An answer is filed only the first time that its page is left.
    ChangedAnswerNotFiled,
    /// Starting again does not clear the last answer.
    ResetKeepsLastAnswer,
}

type Answers = [Option<u8>; 3];

fn question(page: usize) -> Option<usize> {
    QUESTIONS.iter().position(|&at| at == page)
}

fn view(page: usize, current: &Answers, filed: &Answers) -> Obs {
    let shown = match question(page) {
        Some(at) => &current[at..=at],
        None if page == RECEIPT => filed,
        None => &[],
    };
    Obs { page, shown: shown.iter().flatten().copied().collect() }
}

/// The reference: a page number and the answers.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Model {
    page: usize,
    answers: Answers,
}

impl Model {
    /// The initial state.
    pub fn new() -> Self {
        Self { page: 0, answers: [None; 3] }
    }

    /// The precondition of `op`.
    pub fn allows(&self, op: &Op) -> bool {
        let answered = question(self.page).map(|at| self.answers[at].is_some());
        match op {
            Op::Next => self.page < RECEIPT && answered != Some(false),
            Op::Back => (1..RECEIPT).contains(&self.page),
            Op::Choose(_) => answered.is_some(),
            Op::Reset => true,
        }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        match (op, question(self.page)) {
            (Op::Next, _) => self.page += 1,
            (Op::Back, _) => self.page -= 1,
            (&Op::Choose(answer), Some(at)) => self.answers[at] = Some(answer),
            (Op::Choose(_), None) => {}
            (Op::Reset, _) => *self = Self::new(),
        }
        view(self.page, &self.answers, &self.answers)
    }
}

/// The system: a place in a section, and a draft that is filed page by page.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Sut {
    bug: Option<Bug>,
    section: usize,
    step: usize,
    draft: Answers,
    filed: Answers,
}

impl Sut {
    /// A fresh system with at most one bug switched on.
    pub fn new(bug: Option<Bug>) -> Self {
        meter::count_run();
        Self { bug, ..Self::default() }
    }

    /// Applies an allowed `op`.
    pub fn apply(&mut self, op: &Op) -> Obs {
        meter::count_step();
        let asked = question(self.page());
        match *op {
            Op::Next => {
                if let Some(at) = asked
                    && (self.filed[at].is_none() || self.bug != Some(Bug::ChangedAnswerNotFiled))
                {
                    self.filed[at] = self.draft[at];
                }
                self.step = (self.step + 1) % SECTION;
                self.section += usize::from(self.step == 0);
            }
            Op::Back if self.step > 0 => self.step -= 1,
            Op::Back => {
                let lost = self.bug == Some(Bug::BackLandsInFirstSection);
                (self.section, self.step) = (if lost { 0 } else { self.section - 1 }, SECTION - 1);
            }
            Op::Choose(answer) => {
                if let Some(at) = asked {
                    self.draft[at] = Some(answer);
                }
            }
            Op::Reset => {
                let last = self.draft[2].filter(|_| self.bug == Some(Bug::ResetKeepsLastAnswer));
                *self = Self { bug: self.bug, draft: [None, None, last], ..Self::default() };
            }
        }
        view(self.page(), &self.draft, &self.filed)
    }

    fn page(&self) -> usize {
        self.section * SECTION + self.step
    }
}

fn alphabet(_: Bug) -> Vec<Op> {
    vec![Op::Next, Op::Back, Op::Choose(0), Op::Choose(1), Op::Reset]
}

/// The ops that lead from one page to a later one, answering on the way.
fn walk(pages: std::ops::Range<usize>) -> Vec<Op> {
    let leave = |page| question(page).map(|_| Op::Choose(0)).into_iter().chain([Op::Next]);
    pages.flat_map(leave).collect()
}

fn shortest(bug: Bug) -> Vec<Op> {
    use Op::*;
    match bug {
        Bug::BackLandsInFirstSection => [walk(0..20), vec![Back]].concat(),
        Bug::ChangedAnswerNotFiled => {
            [walk(0..6), vec![Back, Choose(1), Next], walk(6..RECEIPT)].concat()
        }
        Bug::ResetKeepsLastAnswer => [walk(0..23), vec![Choose(0), Reset], walk(0..23)].concat(),
    }
}

workload!(Wizard, "wizard", [BackLandsInFirstSection, ChangedAnswerNotFiled, ResetKeepsLastAnswer], unproven []);
