//! A small web server, for a test whose page has none of its own.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::path::{Component, Path};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use chartcheck::abandon;
use percent_encoding::percent_decode_str;

use crate::routes::{Request, Response};

/// The most bytes of a request, with its body.
const LONGEST: u64 = 64 << 20;

type Handler = dyn Fn(&Request) -> Response + Send + Sync;

/// A web server on a free port of `127.0.0.1`, which stops when it is dropped.
///
/// Make it in [`Run::shared`](chartcheck::Run::shared), or in each run if it keeps any state.
#[derive(Debug)]
pub struct Site {
    address: SocketAddr,
    stopped: Arc<AtomicBool>,
}

impl Site {
    /// Answers each request with `handler`, on a thread of its own. A panic in it is a status of 500, and
    /// an answer that has no status, such as [`Response::network_error`], closes the connection.
    #[track_caller]
    pub fn new(handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let at = Location::caller();
        Self::listen(Arc::new(handler)).unwrap_or_else(|why| abandon("Site::new", at, why))
    }

    /// Serves the files in a folder, with `index.html` for a folder's own address.
    #[track_caller]
    pub fn folder(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        if !folder.is_dir() {
            abandon("Site::folder", Location::caller(), format!("{folder:?} is not a folder"));
        }
        Self::new(move |request| file(&folder, request).unwrap_or(Response::status(404)))
    }

    /// The whole address of a path, such as `/index.html`.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{}", self.address, path.strip_prefix('/').unwrap_or(path))
    }

    fn listen(handler: Arc<Handler>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let site = Self { address: listener.local_addr()?, stopped: Arc::default() };
        let stopped = Arc::clone(&site.stopped);
        thread::spawn(move || {
            let streams = listener.incoming().take_while(|_| !stopped.load(Ordering::SeqCst));
            for stream in streams.flatten() {
                let handler = Arc::clone(&handler);
                thread::spawn(move || answer(&stream, &*handler));
            }
        });
        Ok(site)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the thread that is accepting.
        _ = TcpStream::connect(self.address);
    }
}

fn file(folder: &Path, request: &Request) -> Option<Response> {
    let path = request.path();
    let path = percent_decode_str(path.trim_start_matches('/')).decode_utf8().ok()?;
    let is_inside = Path::new(&*path).components().all(|part| matches!(part, Component::Normal(_)));
    let path = is_inside.then(|| folder.join(&*path))?;
    let path = if path.is_dir() { path.join("index.html") } else { path };
    let kind = match mime_guess::from_path(&path).first_or_octet_stream() {
        text if text.type_() == "text" => format!("{text}; charset=utf-8"),
        other => other.to_string(),
    };
    Some(Response::ok().header("Content-Type", kind).body(fs::read(path).ok()?))
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream.take(LONGEST));
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let mut words = head.first()?.split(' ');
    let (method, target) = (words.next()?, words.next()?);
    let mut headers = head.iter().filter_map(|line| line.split_once(':'));
    let length = headers.find(|(name, _)| name.eq_ignore_ascii_case("Content-Length"));
    let length = length.map_or(Ok(0), |(_, value)| value.trim().parse()).ok()?;
    let mut body = Vec::new();
    reader.take(length).read_to_end(&mut body).ok()?;
    let url = format!("http://{}{target}", stream.local_addr().ok()?);
    Some(Request { method: method.into(), url, body: String::from_utf8_lossy(&body).into() })
}

fn answer(mut stream: &TcpStream, handler: &Handler) -> Option<()> {
    let request = read(stream)?;
    let response = catch_unwind(AssertUnwindSafe(|| handler(&request)));
    stream.write_all(&response.unwrap_or(Response::status(500)).http()?).ok()
}
