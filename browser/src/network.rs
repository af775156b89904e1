//! Follows a page's requests, and decides which are mocked or held.

use std::collections::HashMap;

use serde_json::Value;

use crate::routes::{Mock, Pattern, Request, Response};
use crate::wire::{Command, text};

pub(crate) struct Exchange {
    pub request: Request,
    /// The document that made it, once the page has announced it.
    loader: Option<String>,
    /// Whether it is the test's to answer.
    to_hold: bool,
    /// The browser's name for it while it is held.
    paused: Option<String>,
    pub mocked: bool,
    over: bool,
}

#[derive(Default)]
pub(crate) struct Network {
    /// Later ones go first.
    pub step_mocks: Vec<Mock>,
    pub run_mocks: Vec<Mock>,
    /// Each with the requests that it has matched, in order.
    holds: Vec<(Pattern, Vec<String>)>,
    exchanges: HashMap<String, Exchange>,
}

/// What has become of a request that a test wants to answer.
pub(crate) enum Held {
    NotYet {
        made: usize,
    },
    /// With no command if the page has given up on it.
    Released(Request, Option<Command>),
    Mistake(String),
}

impl Network {
    pub fn new(run_mocks: Vec<Mock>, holds: Vec<Pattern>) -> Self {
        let holds = holds.into_iter().map(|pattern| (pattern, Vec::new())).collect();
        Self { run_mocks, holds, ..Self::default() }
    }

    /// The page and the browser each tell of a request, in either order.
    fn exchange(&mut self, id: &str, params: &Value) -> &mut Exchange {
        self.exchanges.entry(id.to_owned()).or_insert_with(|| {
            let request = Request::read(&params["request"]);
            let hold = self.holds.iter_mut().find(|(pattern, _)| pattern.matches(&request));
            // A preflight is the browser's own, and is no start of a service.
            let hold = hold.filter(|_| request.method != "OPTIONS");
            let to_hold = hold.map(|(_, matched)| matched.push(id.to_owned())).is_some();
            Exchange { request, loader: None, to_hold, paused: None, mocked: false, over: false }
        })
    }

    pub fn sent(&mut self, params: &Value) -> &Request {
        let exchange = self.exchange(text(&params["requestId"]), params);
        // Streams do not end, and the end of a worker's script is told to the worker.
        let endless = matches!(text(&params["type"]), "EventSource" | "Media" | "Preflight");
        let loader = text(&params["loaderId"]);
        exchange.loader = (!endless && !loader.is_empty()).then(|| loader.to_owned());
        exchange.request = Request::read(&params["request"]);
        &exchange.request
    }

    pub fn paused(&mut self, params: &Value) -> Option<Command> {
        let (pause, request) = (text(&params["requestId"]), Request::read(&params["request"]));
        let mut mocks = self.run_mocks.iter().chain(&self.step_mocks);
        let mock = mocks.rfind(|(pattern, _)| pattern.matches(&request));
        let response = mock.map_or_else(Response::from_server, |(_, response)| response.clone());
        let exchange = self.exchange(params["networkId"].as_str().unwrap_or(pause), params);
        if exchange.to_hold {
            exchange.paused = Some(pause.to_owned());
            return None;
        }
        exchange.mocked = response.is_mock();
        Some(response.command(pause))
    }

    /// The response has begun to arrive, or with `ended` there is no more to come.
    pub fn answered(&mut self, params: &Value, ended: bool) -> Option<&Exchange> {
        let exchange = self.exchanges.get_mut(text(&params["requestId"]))?;
        // The body of a fetch may never be read, and a frame's may go to another process. The script in
        // the page waits for those that matter.
        exchange.over |= ended || matches!(text(&params["type"]), "Fetch" | "Document");
        Some(exchange)
    }

    /// The requests of earlier documents will not be heard of again.
    pub fn navigated(&mut self, loader: &str) {
        for exchange in self.exchanges.values_mut() {
            exchange.over |= exchange.loader.as_ref().is_some_and(|other| other != loader);
        }
    }

    /// A request that the page is waiting for, and the test is not holding.
    pub fn in_flight(&self) -> Option<&Request> {
        let open = self.exchanges.values().filter(|exchange| !exchange.over);
        let open = open.filter(|exchange| exchange.loader.is_some() && exchange.paused.is_none());
        open.map(|exchange| &exchange.request).min_by_key(|request| &request.url)
    }

    pub fn release(&mut self, pattern: &str, nth: usize, response: &Response) -> Held {
        let Some((_, matched)) = self.holds.iter().find(|(held, _)| held.text == pattern) else {
            return Held::Mistake(format!("the page was not opened with `hold({pattern:?})`"));
        };
        let not_yet = Held::NotYet { made: matched.len() };
        let Some(exchange) = matched.get(nth).and_then(|id| self.exchanges.get_mut(id)) else {
            return not_yet;
        };
        if !exchange.to_hold {
            return Held::Mistake(format!("request {nth} of {pattern:?} has had its answer"));
        }
        if exchange.paused.is_none() && !exchange.over {
            return not_yet;
        }
        (exchange.to_hold, exchange.mocked) = (false, response.is_mock());
        let pause = exchange.paused.take().filter(|_| !exchange.over);
        Held::Released(exchange.request.clone(), pause.map(|pause| response.command(&pause)))
    }
}
