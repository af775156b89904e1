//! Reads runs from a fuzzer's inputs.

use std::path::PathBuf;
use std::rc::Rc;

use crate::generate::{Bias, Bytes, Choice, How, Kit, Model, Move, Rng};
use crate::run::{Progress, Source};
use crate::search::draw_start;

/// One selector in so many lets its event be one that the model refuses.
const LENIENT: usize = 8;

pub(super) enum Inputs {
    One(Vec<u8>),
    Files(Rc<[PathBuf]>),
}

pub(super) struct Decoder {
    inputs: Inputs,
    run: usize,
    longest: usize,
    refusals: bool,
}

impl Decoder {
    pub fn new(inputs: Inputs, longest: usize, refusals: bool) -> Self {
        Self { inputs, run: 0, longest, refusals }
    }

    fn attempt(kit: &mut Kit, model: &dyn Model, case: usize, lenient: bool) -> Option<Move> {
        let event = &kit.table.events[kit.schema.cases[case].event];
        let lenient = lenient && event.refusable;
        if kit.weight(model, case) == 0.0 {
            return None;
        }
        let starts = event.service.filter(|_| lenient).map(|it| model.view().services[it].starts);
        let age = starts.and_then(|starts| kit.bytes.below(starts.clamp(1, 64))).unwrap_or(0);
        let sent = kit.draw(model, case, age as u32, How::NEW).ok()?;
        (lenient || kit.accepts(model, &sent)).then_some(sent)
    }
}

impl Source for Decoder {
    fn has_run(&mut self, run: u64) -> bool {
        self.run = run as usize;
        match &self.inputs {
            Inputs::One(_) => run == 0,
            Inputs::Files(files) => self.run < files.len(),
        }
    }

    fn begin(&mut self, kit: &mut Kit) -> Result<(Box<dyn Model>, Vec<Choice>), String> {
        let input = match &mut self.inputs {
            Inputs::One(input) => std::mem::take(input),
            Inputs::Files(files) => std::fs::read(&files[self.run])
                .map_err(|error| format!("cannot read {}: {error}", files[self.run].display()))?,
        };
        // What is drawn past the end of the input must depend on nothing else either.
        (kit.bytes, kit.bias, kit.rng) = (Bytes::new(input), Bias::Bytes, Rng::new(0));
        draw_start(kit)
    }

    /// A selector names a case. If that cannot be sent, the next case reads the same bytes.
    fn next(&mut self, kit: &mut Kit, run: &Progress<'_>) -> Result<Option<Move>, String> {
        let cases = kit.schema.cases.len();
        while cases > 0
            && run.script.turns.len() < self.longest
            && let Some(selector) = kit.bytes.below(cases * LENIENT)
        {
            let (lenient, from) =
                (self.refusals && selector / cases == LENIENT - 1, kit.bytes.read);
            for case in (0..cases).map(|nth| (selector + nth) % cases) {
                if let Some(sent) = Self::attempt(kit, run.model, case, lenient) {
                    return Ok(Some(sent));
                }
                kit.bytes.read = from;
            }
        }
        Ok(None)
    }
}
