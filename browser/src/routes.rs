//! Which requests a test answers itself, and with what.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};
use url::{Position, Url};
use wildmatch::WildMatchPattern;

use crate::wire::{Command, text};

/// A request that the page made.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// Such as `POST`.
    pub method: String,
    /// The whole address.
    pub url: String,
    /// The body, if it is text.
    pub body: String,
}

impl Request {
    /// The address without its origin or its query.
    pub fn path(&self) -> String {
        path_of(&self.url)
    }

    pub(crate) fn read(request: &Value) -> Self {
        let field = |name: &str| text(&request[name]).to_owned();
        Self { method: field("method"), url: field("url"), body: field("postData") }
    }
}

/// An address without its origin, whose port may differ in every run, or its query.
pub(crate) fn path_of(url: &str) -> String {
    Url::parse(url).map_or_else(|_| url.to_owned(), |url| url.path().to_owned())
}

/// An optional method, and a path or a whole address in which `*` stands for anything.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub text: String,
    method: Option<String>,
    address: WildMatchPattern<'*', '\0'>,
    whole: bool,
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (method, address) = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [address] => (None, address),
            [method, address] if method.chars().all(|c| c.is_ascii_alphabetic()) => {
                (Some(method.to_ascii_uppercase()), address)
            }
            _ => (None, ""),
        };
        if !["/", "*", "http://", "https://"].iter().any(|start| address.starts_with(start)) {
            return Err(format!(
                "{text:?} is not a pattern of requests, such as \"/api/*\" or \"POST /orders\""
            ));
        }
        // The browser sends other characters percent-encoded.
        let encoded = address.bytes().map(|byte| match byte.is_ascii() {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        });
        let (whole, address) = (!address.starts_with('/'), encoded.collect::<String>());
        Ok(Self { text: text.to_owned(), method, address: WildMatchPattern::new(&address), whole })
    }

    pub fn matches(&self, request: &Request) -> bool {
        let Ok(url) = Url::parse(&request.url) else { return false };
        let start = if self.whole { Position::BeforeScheme } else { Position::BeforePath };
        self.method.as_ref().is_none_or(|method| *method == request.method)
            && [Position::AfterPath, Position::AfterQuery]
                .iter()
                .any(|&end| self.address.matches(&url[start..end]))
    }
}

/// The answer to a request that is mocked or held, or that a [`Site`](crate::Site) serves.
#[derive(Debug, Clone)]
pub struct Response {
    kind: Kind,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Status(u16),
    NetworkError,
    FromServer,
}

impl Response {
    fn new(kind: Kind) -> Self {
        Self { kind, headers: Vec::new(), body: Vec::new() }
    }

    /// A response with this status, and as yet no body.
    ///
    /// # Panics
    /// If the status is not from 200 to 599.
    #[track_caller]
    pub fn status(status: u16) -> Self {
        assert!((200..600).contains(&status), "{status} is not a status from 200 to 599");
        Self::new(Kind::Status(status))
    }

    /// A response with the status 200.
    pub fn ok() -> Self {
        Self::status(200)
    }

    /// No response: the request fails as if the connection had.
    pub fn network_error() -> Self {
        Self::new(Kind::NetworkError)
    }

    /// Lets the request go on to the real server. Its answer is not exempt from [`Oracle::Status`](crate::Oracle).
    pub fn from_server() -> Self {
        Self::new(Kind::FromServer)
    }

    /// Adds a header.
    ///
    /// # Panics
    /// If the name is not a word, or the value is not one line.
    #[track_caller]
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let (name, value) = (name.into(), value.into());
        let is_word = !name.is_empty() && name.bytes().all(|c| c.is_ascii_graphic() && c != b':');
        assert!(is_word && !value.contains(['\r', '\n', '\0']), "{name:?}: {value:?} is no header");
        self.headers.push((name, value));
        self
    }

    /// Sets the body.
    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }
    }

    /// Sets the body to this value's JSON, and says so in `Content-Type`.
    ///
    /// # Panics
    /// If the value cannot be written as JSON.
    #[track_caller]
    pub fn json(self, value: impl Serialize) -> Self {
        let body = serde_json::to_vec(&value).expect("the body of a response is JSON");
        self.header("Content-Type", "application/json").body(body)
    }

    /// Sets the body to this document, and says in `Content-Type` that it is HTML.
    pub fn html(self, document: impl Into<String>) -> Self {
        self.header("Content-Type", "text/html; charset=utf-8").body(document.into())
    }

    /// As a server sends it, if it has a status.
    pub(crate) fn http(&self) -> Option<Vec<u8>> {
        let Kind::Status(status) = self.kind else { return None };
        let headers = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n"));
        let head = format!(
            "HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n",
            self.body.len(),
            headers.collect::<String>(),
        );
        Some([head.as_bytes(), &self.body].concat())
    }

    pub(crate) fn is_mock(&self) -> bool {
        self.kind != Kind::FromServer
    }

    /// The command that gives it to the request that was paused under `id`.
    pub(crate) fn command(&self, id: &str) -> Command {
        match self.kind {
            Kind::FromServer => ("Fetch.continueRequest", json!({ "requestId": id })),
            Kind::NetworkError => {
                ("Fetch.failRequest", json!({ "requestId": id, "errorReason": "ConnectionFailed" }))
            }
            Kind::Status(status) => {
                let headers = self.headers.iter();
                let headers = headers.map(|(name, value)| json!({ "name": name, "value": value }));
                let response = json!({
                    "requestId": id,
                    "responseCode": status,
                    // Chromium refuses a status that it has no phrase for.
                    "responsePhrase": "Mocked",
                    "responseHeaders": headers.collect::<Vec<_>>(),
                    "body": BASE64_STANDARD.encode(&self.body),
                });
                ("Fetch.fulfillRequest", response)
            }
        }
    }
}

pub(crate) type Mock = (Pattern, Response);
