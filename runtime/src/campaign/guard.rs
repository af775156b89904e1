//! Stands between a campaign and its body, for the sake of systems that hang or crash.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Campaign;
use super::identity::package_root;
use super::options::Options;
use super::rescue::{Detour, Scene};
use crate::fault::{Bystanders, Fault, on_abort};
use crate::generate::{Model, mix, mix_text};
use crate::machine::Chart;
use crate::run::{Beat, Body, Play, Tap, beats, without_a_system};
use crate::survive::{Errand, FromChild, Launch, Loss, Marker, Order, Reach, Watch, isolated, say};

impl<C: Chart> Campaign<C> {
    /// The longest that one step may take. A run's set-up and its teardown each count as a step. The default
    /// is a minute, and `Duration::MAX` turns it off.
    ///
    /// A step that takes longer ends the whole process with a failure, after its run has been saved and
    /// printed. With [`isolate`](Self::isolate) it is an ordinary failure.
    pub fn step_timeout(self, timeout: Duration) -> Self {
        self.require(!timeout.is_zero(), "`step_timeout` is 0; `Duration::MAX` turns it off")
            .with(|options| options.care.timeout = timeout)
    }

    /// Plays each run in a child process, so that hangs and crashes are shrunk like other failures.
    ///
    /// The child runs the test again from its start. What the body changes there is not seen here.
    pub fn isolate(self, isolate: bool) -> Self {
        self.with(|options| options.care.isolate = isolate)
    }
}

thread_local! {
    /// For each campaign that this thread has run: whether it was isolated, and whether it passed.
    static EARLIER: RefCell<Vec<(bool, bool)>> = const { RefCell::new(Vec::new()) };
    /// How many campaigns are under way. One inside the body of another is part of that one's step.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

enum Post {
    None,
    Watching {
        watch: Arc<Watch>,
        marker: Option<Marker>,
    },
    Isolating(Launch),
    /// In a child process that is on its way to a moment.
    Retracing {
        order: &'static Order,
        tap: Option<Tap>,
    },
}

pub(super) struct Guard {
    post: Post,
    bystanders: Bystanders,
    rehearses: bool,
    isolated: bool,
    pub passed: bool,
}

impl Guard {
    /// In a child process, this fits the options to the order. A detour replaces the campaign's job.
    pub fn new(options: &mut Options, scene: &Scene<'_>) -> (Self, Option<Detour>) {
        let mut guard = Self {
            post: Post::None,
            bystanders: Bystanders::new(),
            rehearses: options.care.rehearses,
            isolated: options.care.isolate,
            passed: false,
        };
        let detour = match (DEPTH.replace(DEPTH.get() + 1), Order::received()) {
            (0, Some(order)) => guard.obey(order, options, scene),
            (0, None) if options.mistakes.is_empty() => guard.stand(options, scene),
            _ => None,
        };
        (guard, detour)
    }

    fn obey(
        &mut self,
        order: &'static Order,
        options: &mut Options,
        scene: &Scene<'_>,
    ) -> Option<Detour> {
        if let Some(skipped) = order.earlier.get(EARLIER.with_borrow(Vec::len)) {
            options.save = false;
            return skipped.map(|passed| Detour::skip(options, passed));
        }
        options.reach_as_far(&order.reach);
        say(&FromChild::Ready);
        if let Errand::Serve = order.errand {
            return Some(Detour::Serve);
        }
        self.post = Post::Retracing { order, tap: Some(scene.tap(order, options)) };
        None
    }

    fn stand(&mut self, options: &Options, scene: &Scene<'_>) -> Option<Detour> {
        let identity = scene.identity;
        let (earlier, reach) = (EARLIER.with_borrow(Vec::clone), Reach::of(options));
        let place = format!("{} {} {}", package_root().display(), identity.target, identity.name);
        let thread = std::thread::current().name().map(String::from);
        let key = mix(mix_text(&format!("{place} {thread:?}")), earlier.len() as u64);
        let thread = thread.filter(|name| name == "main" || identity.test.is_some());
        let thread = thread.map(|name| (name, identity.test.is_some()));
        let launch = Launch { thread, earlier, reach, timeout: options.care.timeout };

        let searches = scene.searches && options.file.is_none();
        let detour = searches.then(|| Detour::after_a_crash(key, &launch, options)).flatten();
        if options.care.isolate {
            self.post = Post::Isolating(launch);
            return detour;
        }
        let rerun = identity.rerun(&options.isolating());
        let marker = searches.then(|| {
            let note = format!(
                "\n{}: the process died while this test was running.\n\
                 Run the test again to see the steps that it had taken.\n\nshrink  {rerun}\n\n",
                identity.name
            );
            Marker::place(key, &launch.reach, &note)
        });
        let watch = Watch::begin(launch, identity.name.clone(), rerun);
        let dying = Arc::clone(&watch);
        on_abort(Some(Box::new(move |how| dying.last_rites(&Loss::Crashed(how)))));
        self.post = Post::Watching { watch, marker: marker.flatten() };
        detour
    }

    /// A child process only repeats what its parent records, but for the report that it was sent to make.
    pub fn keeps_records() -> bool {
        Order::received().is_none() || DEPTH.get() > 1
    }

    /// Plays one run.
    pub fn play(
        &mut self,
        mut play: Box<Play>,
        mut model: Box<dyn Model>,
        body: &mut Body<'_>,
    ) -> (Box<Play>, Option<Fault>) {
        play.pulse.planned = self.rehearses;
        match &mut self.post {
            Post::None => {}
            Post::Isolating(launch) => {
                let fault = isolated(launch, &mut play, &mut *model);
                return (play, fault);
            }
            Post::Watching { watch, marker } => {
                play.pulse.vitals = Arc::clone(&watch.vitals);
                play.pulse.noting |= !watch.can_be_retraced();
                if let Some(marker) = marker {
                    marker.begin_run(play.pulse.moment, !watch.vitals.steered.load(Relaxed));
                }
                watch.begin_run();
            }
            Post::Retracing { order, tap } => {
                let now = beats(play.pulse.moment);
                if matches!(order.errand, Errand::Trace { run } if now > beats(run)) {
                    Self::come_home();
                }
                play.pulse.tap = tap.take().or(play.pulse.tap.take());
                play.pulse.dry = now < beats(order.dry_until);
            }
        }
        play.beat(Beat::Begin);
        if play.pulse.dry && !self.rehearses {
            return without_a_system(play, model);
        }

        self.bystanders.begin_run();
        let (play, mut fault) = body(play, model);
        if let Post::Watching { watch, .. } = &self.post {
            watch.end_run();
            if fault.is_some() || !play.over || play.score.is_some() {
                watch.vitals.steered.store(true, Relaxed);
            }
        }
        if let Some(fault) = &mut fault {
            self.bystanders.explain(fault);
        }
        (play, fault)
    }

    /// Ends a child process that nothing has happened to.
    fn come_home() -> ! {
        say(&FromChild::Ready);
        std::process::exit(0)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        if DEPTH.get() == 0 {
            on_abort(None);
            EARLIER.with_borrow_mut(|earlier| earlier.push((self.isolated, self.passed)));
        }
        if let Post::Retracing { .. } = self.post {
            Self::come_home();
        }
    }
}
