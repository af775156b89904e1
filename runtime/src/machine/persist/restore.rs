//! Makes a model from a snapshot, if the snapshot fits the chart. None of the chart's code runs.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::marker::PhantomData;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::snapshot::{FORMAT, Header, SavedService, SavedTimer, Snapshot};
use super::time::Time;
use crate::machine::children::{Link, keep_time};
use crate::machine::step::Stepper;
use crate::machine::storage::{Delayed, Parts, Service, Timer};
use crate::machine::{Chart, Delay, StateError, Storage, Table};

/// An error says what does not fit.
type Fit<T = ()> = Result<T, String>;

fn misfit<C: Chart, E: Error>(why: String) -> E {
    E::custom(format!("the snapshot does not fit {}: {why}", C::TABLE.name))
}

/// A header that has been found to be `C`'s.
struct Checked<C>(PhantomData<C>);

impl<'de, C: Chart> Deserialize<'de> for Checked<C> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Header { format, id, version } = Header::deserialize(from)?;
        let said = |version: Option<&str>| {
            version.map_or_else(|| "no version".into(), |version| format!("version {version:?}"))
        };
        Err(misfit::<C, _>(if format != FORMAT {
            format!("it has format {format}, and this release of chartcheck reads {FORMAT}")
        } else if id != C::ID {
            format!("it is of the chart {id:?}, not {:?}", C::ID)
        } else if version.as_deref() != C::VERSION {
            format!("it has {}, and the chart has {}", said(version.as_deref()), said(C::VERSION))
        } else {
            return Ok(Self(PhantomData));
        }))
    }
}

/// Deserializes a model.
pub fn restore<'de, C: Chart<Context: Deserialize<'de>>, D: Deserializer<'de>>(
    from: D,
) -> Result<C, D::Error> {
    let Snapshot { states, failed, reported, history, now, timers, services, context, .. } =
        Snapshot::<Checked<C>, C::Context>::deserialize(from)?;
    let mut model = C::assemble(context, Storage::EMPTY);
    let paths: BTreeMap<_, _> =
        (1..C::TABLE.states.len()).map(|state| (C::TABLE.path(state), state)).collect();
    let reader = Reader { table: C::TABLE, find: &|path| paths.get(path).copied() };
    let fits = reader.configuration(0, &states).and_then(|active| {
        Stepper::new(&mut model, None).occupy(&active);
        let (ctx, machine) = model.split();
        let machine = &mut machine.parts();
        (machine.core.failed, machine.core.done) = (failed, failed || machine.core.done);
        let running = if machine.core.done { &[] } else { &active[..] };
        machine.core.now = now.0;
        if reported && machine.core.done {
            machine.core.link = Link::Told;
        }
        keep_time::<C>(ctx, machine, false, None);
        reader.history(machine, &history)?;
        reader.timers(machine, running, &timers)?;
        reader.services(machine, running, &services)
    });
    fits.map(|()| model).map_err(misfit::<C, _>)
}

struct Reader<'a> {
    table: &'static Table,
    /// The state with a path.
    find: &'a dyn Fn(&str) -> Option<usize>,
}

/// Whether two names differ only in their spacing, which reformatting a chart may change.
fn alike(a: &str, b: &str) -> bool {
    a.split_whitespace().flat_map(str::chars).eq(b.split_whitespace().flat_map(str::chars))
}

impl Reader<'_> {
    fn state(&self, path: &str) -> Fit<usize> {
        (self.find)(path).ok_or_else(|| StateError::Unknown(path.into()).to_string())
    }

    /// The states from `top` down that are active when `paths` are, and those of `paths`.
    fn below(&self, top: usize, paths: &[String]) -> Fit<(Vec<usize>, Vec<usize>)> {
        let named = paths.iter().map(|path| self.state(path)).collect::<Fit<Vec<_>>>()?;
        let inside = top + 1..self.table.states[top].end;
        if let Some(&stray) = named.iter().find(|state| !inside.contains(state)) {
            let (stray, top) = (self.table.path(stray), self.table.path(top));
            return Err(format!("`{stray}` is not inside `{top}`"));
        }
        Ok((self.table.configuration(top, &named).map_err(|error| error.to_string())?, named))
    }

    /// Refuses to make up any of `needed` that was not named.
    fn complete(&self, named: &[usize], mut needed: impl Iterator<Item = usize>) -> Fit {
        needed.find(|state| !named.contains(state)).map_or(Ok(()), |missing| {
            let parent = self.table.path(self.table.states[missing].parent);
            Err(format!("it does not say which states of `{parent}` are active"))
        })
    }

    fn configuration(&self, top: usize, leaves: &[String]) -> Fit<Vec<usize>> {
        let (active, named) = self.below(top, leaves)?;
        let is_leaf = |s: &usize| self.table.states[*s].kind.is_leaf();
        self.complete(&named, active[1..].iter().copied().filter(is_leaf))?;
        Ok(active)
    }

    #[inline]
    fn history(&self, machine: &mut Parts<'_>, saved: &BTreeMap<String, Vec<String>>) -> Fit {
        for (path, remembered) in saved {
            let slot = self.table.history_of(self.state(path)?);
            let slot = slot.ok_or_else(|| format!("`{path}` is not a history state"))?;
            let history = &self.table.histories[slot];
            let states = if history.deep {
                self.configuration(history.parent, remembered)?.split_off(1)
            } else {
                let (mut states, named) = self.below(history.parent, remembered)?;
                states.retain(|&s| s != 0 && self.table.states[s].parent == history.parent);
                self.complete(&named, states.iter().copied())?;
                states
            };
            for state in states {
                machine.history[slot * machine.active.len() + state / 64] |= 1 << (state % 64);
            }
        }
        Ok(())
    }

    #[inline]
    fn timers(&self, machine: &mut Parts<'_>, running: &[usize], saved: &[SavedTimer]) -> Fit {
        let table = self.table;
        let owned = running.iter().flat_map(|&state| {
            let name = |id: usize| table.signal_name(table.timers[id].signal);
            table.states[state].timers.iter().map(move |&id| (table.owner(state), name(id), id))
        });
        let mut missing: Vec<_> = owned.collect();
        for SavedTimer { state, name, due, fired } in saved {
            machine.core.timers_set += 1;
            let (order, due) = (machine.core.timers_set, due.map(|Time(due)| due));
            let ahead = due.filter(|&due| due >= machine.core.now);
            let no_deadline = || format!("the timer `{name}` has neither fired nor time left");
            let Some(state) = state else {
                let (signal, due) = (self.signal(name)?, ahead.ok_or_else(no_deadline)?);
                machine.core.delayed.push(Delayed { due, order, signal });
                continue;
            };
            let at = missing.iter().position(|(path, own, _)| path == state && alike(own, name));
            let at = at.ok_or_else(|| format!("no timer `{name}` of `{state}` is running"))?;
            let (_, _, id) = missing.remove(at);
            if table.timers[id].delay != Delay::Deadline && !fired && ahead.is_none() {
                return Err(no_deadline());
            }
            machine.timers[table.timers[id].slot] =
                Timer { id: Some(id), due, armed: due.is_some() && !fired, order };
        }
        missing.first().map_or(Ok(()), |(state, name, _)| {
            Err(format!("it lacks the timer `{name}` of `{state}`"))
        })
    }

    fn signal(&self, name: &str) -> Fit<usize> {
        let handlers = self.table.states.iter().flat_map(|state| state.handlers);
        let last = handlers.map(|handler| handler.last).fold(self.table.events.len(), usize::max);
        let signal = (0..=last).find(|&signal| self.table.signal_name(signal) == name);
        signal.ok_or_else(|| format!("nothing is raised as `{name}`"))
    }

    #[inline]
    fn services(
        &self,
        machine: &mut Parts<'_>,
        running: &[usize],
        saved: &BTreeMap<String, SavedService>,
    ) -> Fit {
        let events = self.table.events;
        for (name, SavedService { starts, unanswered }) in saved {
            let service = events.iter().find(|event| event.name == name).and_then(|e| e.service);
            let service = service.ok_or_else(|| format!("no state invokes `{name}`"))?;
            let started = Service { starts: *starts, unanswered: 0, running: false };
            let ages = unanswered.iter().try_fold(0, |ages, &start| {
                Some(ages | 1_u64.checked_shl(started.age_of(start)?)?)
            });
            let unanswered = ages.filter(|_| *starts < usize::MAX / 2).ok_or_else(|| {
                format!("`{name}` cannot have {starts} starts with {unanswered:?} unanswered")
            })?;
            machine.services[service] = Service { unanswered, ..started };
        }
        for &state in running {
            for &service in self.table.states[state].services {
                if machine.services[service].starts == 0 {
                    let state = self.table.path(state);
                    return Err(format!("it lacks a service that `{state}` invokes"));
                }
                machine.services[service].running = true;
            }
        }
        Ok(())
    }
}
