//! Calls the body, once for each run.

use std::cell::RefCell;
use std::rc::Rc;

use super::play::Play;
use super::{Ledger, Replay, Score, Script, Source};
use crate::fault::{Attachment, Blame, Fault, catch};
use crate::generate::{Kit, Model};

/// The user's body, wrapped so that it takes and gives back the untyped parts of its `Run`.
pub(crate) type Body<'a> = dyn FnMut(Box<Play>, Box<dyn Model>) -> (Box<Play>, Option<Fault>) + 'a;

/// The body that takes every step on the model alone.
pub(crate) fn without_a_system(
    mut play: Box<Play>,
    mut model: Box<dyn Model>,
) -> (Box<Play>, Option<Fault>) {
    let fault = catch(|| while play.next(&mut *model).is_some() {}).err();
    (play, fault)
}

pub(crate) struct Runner<'a> {
    /// Lent to the body while it runs.
    play: Option<Box<Play>>,
    body: &'a mut Body<'a>,
}

/// How a run went.
pub(crate) struct Played {
    /// Ends at the failing step, if there is one.
    pub script: Script,
    /// How many of its turns were not dropped.
    pub steps: usize,
    pub fault: Option<Fault>,
    /// Whether the body went on until it was told that the run was over.
    pub finished: bool,
    pub score: Option<Score>,
}

impl Played {
    /// Whether the body took all of a sequence. It may return on the last step, as when it stops once
    /// the model is done, provided that it has checked one.
    pub fn got_through(&self, steps: usize) -> bool {
        self.finished || self.script.turns.len() == steps && steps > 1
    }
}

impl<'a> Runner<'a> {
    pub fn new(kit: Kit, body: &'a mut Body<'a>) -> Self {
        let play = Play {
            ledger: Ledger::new(&kit),
            kit,
            source: Rc::new(RefCell::new(Replay::new(Script::default(), false))),
            script: Script::default(),
            allowance: 0,
            counted: false,
            marks: Vec::new(),
            last: None,
            fed: false,
            hindsight: Default::default(),
            in_chart: false,
            oracle: None,
            fault: None,
            over: false,
            score: None,
            skipped: Default::default(),
            pulse: Default::default(),
        };
        Self { play: Some(Box::new(play)), body }
    }

    pub fn play(&mut self) -> &mut Play {
        self.play.as_mut().expect("no run is under way")
    }

    pub fn kit(&mut self) -> &mut Kit {
        &mut self.play().kit
    }

    pub fn books(&self) -> (&Kit, &Ledger) {
        let play = self.play.as_ref().expect("no run is under way");
        (&play.kit, &play.ledger)
    }

    /// Plays a script to its end.
    pub fn replay(&mut self, replay: Replay, counted: bool) -> Played {
        self.run(Rc::new(RefCell::new(replay)), u64::MAX, counted)
    }

    /// Plays one run of at most `allowance` steps.
    pub fn run(
        &mut self,
        source: Rc<RefCell<dyn Source>>,
        allowance: u64,
        counted: bool,
    ) -> Played {
        let play = self.play();
        (play.source, play.allowance, play.counted) = (source, allowance, counted);
        (play.last, play.fed, play.over, play.oracle) = (None, false, false, None);
        play.marks.clear();
        (play.kit.handles, play.skipped) = (0, Default::default());
        play.ledger.runs += u64::from(counted);
        play.ledger.replays += u64::from(!counted);

        let fault = match Self::begin(play) {
            Ok(model) => {
                let (mut play, fault) =
                    (self.body)(self.play.take().expect("one run at a time"), model);
                let fault = play.fault.take().or_else(|| Some(play.attribute(fault?)));
                play.in_chart = false;
                self.play = Some(play);
                fault
            }
            Err(fault) => Some(fault),
        };

        let attachments = Attachment::take();
        let fault = fault.map(|fault| Fault { attachments, ..fault });

        let play = self.play();
        let mut script = std::mem::take(&mut play.script);
        script.fixed = play.source.borrow().fixed().min(script.turns.len());
        play.ledger.book.close(counted);
        let steps = script.turns.len() - play.skipped.dropped;
        if counted {
            play.ledger.steps += steps as u64;
            play.ledger.prefixed += script.fixed as u64;
            *play.ledger.lengths.entry(steps).or_default() += 1;
            play.ledger.left_early += u64::from(fault.is_none() && !play.over);
            if let Some(score) = &play.score
                && Score::is_beaten_by(&play.ledger.best, score.value)
            {
                play.ledger.best = Some(score.clone());
                play.ledger.improvements += 1;
            }
        }
        Played { script, steps, fault, finished: play.over, score: play.score.take() }
    }

    fn begin(play: &mut Play) -> Result<Box<dyn Model>, Fault> {
        let begun = catch(|| {
            let (mut model, inputs) = play.source.borrow_mut().begin(&mut play.kit)?;
            play.script.inputs = inputs;
            model.start(&mut play.marks);
            Ok::<_, String>(model)
        });
        match begun {
            Ok(model) => model.map_err(Fault::misuse),
            Err(fault) => {
                play.script.inputs.extend(play.kit.interrupted_inputs());
                Err(Fault { blame: Blame::ChartPanic, ..fault })
            }
        }
    }
}
