//! All that the browser has told of one page.

use std::fmt::{Display, Write};

use serde_json::{Value, json};

use crate::network::Network;
use crate::oracles::{Console, Deed, Remark};
use crate::routes::path_of;
use crate::wire::{Command, text};

/// The log keeps its last lines, up to about this many bytes.
const LOG_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Journal {
    /// The main frame.
    pub frame: String,
    /// Where the main frame's scripts run.
    pub context: Option<String>,
    pub network: Network,
    /// Those that no oracle has judged yet.
    pub remarks: Vec<Remark>,
    pub log: String,
    /// Counts the events after which a settled page may no longer be.
    pub changes: u64,
    pub crashed: bool,
    loading: bool,
}

/// A value as the console would show it.
fn shown(object: &Value) -> String {
    let properties = object["preview"]["properties"].as_array();
    match (&object["value"], properties) {
        (Value::String(text), _) => text.clone(),
        (_, Some(properties)) if object["subtype"] != "error" => {
            let each = properties.iter();
            let each = each.map(|one| format!("{}: {}", text(&one["name"]), text(&one["value"])));
            format!("{{{}}}", each.collect::<Vec<_>>().join(", "))
        }
        _ if object["type"] == "undefined" => "undefined".into(),
        (value, _) => object["description"].as_str().map_or_else(|| value.to_string(), Into::into),
    }
}

/// What was thrown, from DevTools' `exceptionDetails`.
pub(crate) fn thrown(details: &Value) -> String {
    details.get("exception").map_or_else(|| text(&details["text"]).to_owned(), shown)
}

/// The file and line of a call frame or an exception.
fn place(source: &Value) -> String {
    let line = source["lineNumber"].as_u64().unwrap_or(0) + 1;
    format!("{}:{line}", path_of(source["url"].as_str().unwrap_or("script")))
}

/// A path without the parts that look like ids, which change as a run is shrunk.
fn route(url: &str) -> String {
    let is_id = |part: &str| {
        part.contains(|c: char| c.is_ascii_digit())
            && part.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
    };
    let path = path_of(url);
    path.split('/').map(|part| if is_id(part) { "*" } else { part }).collect::<Vec<_>>().join("/")
}

/// Whether it goes to a server, and is not for the icon that the browser asks for by itself.
fn is_the_pages(url: &str) -> bool {
    url.starts_with("http") && !url.ends_with("/favicon.ico")
}

impl Journal {
    pub fn new(frame: String, network: Network) -> Self {
        Self { frame, network, ..Self::default() }
    }

    pub fn heading(&mut self, heading: impl Display) {
        if self.log.len() > 2 * LOG_BYTES {
            let cut = (self.log.len() - LOG_BYTES..).find(|&at| self.log.is_char_boundary(at));
            self.log.replace_range(..cut.unwrap_or(0), "(earlier lines were dropped)\n");
        }
        _ = writeln!(self.log, "{heading}");
    }

    pub fn note(&mut self, line: impl Display) {
        self.heading(format!("    {line}").replace('\n', "\n    "));
    }

    fn remark(&mut self, deed: Deed, place: String, text: String) {
        self.note(&text);
        self.remarks.push(Remark { deed, place, text });
    }

    /// What the page is waiting for, as far as the browser can tell.
    pub fn busy(&self) -> Option<String> {
        let request = self.network.in_flight();
        let request = request.map(|open| format!("{} {} has no answer", open.method, open.url));
        request.or_else(|| self.loading.then(|| "the page is still loading".into()))
    }

    pub fn hear(&mut self, method: &str, params: &Value) -> Option<Command> {
        match method.split_once('.')? {
            ("Runtime", event) => self.hear_script(event, params),
            ("Network", event) => self.hear_network(event, params),
            ("Fetch", "requestPaused") => return self.network.paused(params),
            ("Page", "javascriptDialogOpening") => {
                self.note(format!("{}: {}", text(&params["type"]), text(&params["message"])));
                let answer =
                    json!({ "accept": true, "promptText": text(&params["defaultPrompt"]) });
                return Some(("Page.handleJavaScriptDialog", answer));
            }
            ("Page", event) => self.hear_frame(event, params),
            ("Inspector", "targetCrashed") => self.crashed = true,
            _ => {}
        }
        None
    }

    fn hear_frame(&mut self, event: &str, params: &Value) {
        if params["frameId"] != *self.frame && params["frame"]["id"] != *self.frame {
            return;
        }
        match event {
            "frameRequestedNavigation" => {
                self.loading |= params["disposition"] == "currentTab"
                    && text(&params["url"]).starts_with("http");
            }
            "frameStartedLoading" => self.loading = true,
            "frameStoppedLoading" => self.loading = false,
            "frameNavigated" => self.network.navigated(text(&params["frame"]["loaderId"])),
            _ => return,
        }
        self.changes += 1;
    }

    fn hear_script(&mut self, event: &str, params: &Value) {
        match event {
            "executionContextCreated" => {
                let (context, about) = (&params["context"], &params["context"]["auxData"]);
                if about["isDefault"] == true && about["frameId"] == *self.frame {
                    self.context = Some(text(&context["uniqueId"]).to_owned());
                }
            }
            "exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let (deed, kind) = match text(&details["text"]).contains("(in promise)") {
                    true => {
                        let id = details["exceptionId"].as_u64().unwrap_or(0);
                        (Deed::Rejected(id), "unhandled rejection")
                    }
                    false => (Deed::Threw, "uncaught exception"),
                };
                self.remark(deed, place(details), format!("{kind}: {}", thrown(details)));
            }
            "exceptionRevoked" => self.remarks.retain(
                |remark| !matches!(remark.deed, Deed::Rejected(id) if params["exceptionId"] == id),
            ),
            "consoleAPICalled" => {
                let (level, call) = match text(&params["type"]) {
                    "warning" => (Console::Warning, "warn"),
                    call @ ("error" | "assert") => (Console::Error, call),
                    call @ "debug" => (Console::Debug, call),
                    call => (Console::Log, call),
                };
                let words = params["args"].as_array().into_iter().flatten().map(shown);
                let said = format!("console.{call}: {}", words.collect::<Vec<_>>().join(" "));
                self.remark(
                    Deed::Wrote(level),
                    place(&params["stackTrace"]["callFrames"][0]),
                    said,
                );
            }
            _ => {}
        }
    }

    fn hear_network(&mut self, event: &str, params: &Value) {
        match event {
            "requestWillBeSent" => {
                let request = self.network.sent(params);
                let line = format!("→ {} {} {}", request.method, request.url, request.body);
                if is_the_pages(&request.url) {
                    self.note(line.trim_end());
                }
            }
            "responseReceived" => {
                let Some(exchange) = self.network.answered(params, false) else { return };
                let (method, url) = (&exchange.request.method, &exchange.request.url);
                let status = params["response"]["status"].as_u64().unwrap_or(0) as u16;
                let line = format!("← {status} {method} {url}");
                if exchange.mocked {
                    self.note(line + " (mocked)");
                } else if is_the_pages(url) {
                    let place = format!("{method} {}", route(url));
                    self.remark(Deed::Received(status), place, line);
                }
            }
            "loadingFinished" => _ = self.network.answered(params, true),
            "loadingFailed" => {
                let Some(exchange) = self.network.answered(params, true) else { return };
                let (method, url) = (&exchange.request.method, &exchange.request.url);
                let line = format!("← {} {method} {url}", text(&params["errorText"]));
                self.note(line);
            }
            _ => return,
        }
        self.changes += 1;
    }
}
