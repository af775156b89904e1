//! The library's own server.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use chartcheck_browser::{Response, Site};
use tempfile::TempDir;

use crate::visit::*;

fn get(site: &Site, target: &str) -> String {
    let mut stream = TcpStream::connect(site.url("").split('/').nth(2).unwrap()).unwrap();
    stream.write_all(format!("GET {target} HTTP/1.1\r\n\r\n").as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn a_folder_is_served_and_nothing_beside_it() {
    let root = TempDir::new().unwrap();
    let (folder, beside) = (root.path().join("site"), root.path().join("beside.txt"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("index.html"), "home").unwrap();
    fs::write(folder.join("é a.css"), "style").unwrap();
    fs::write(&beside, "private").unwrap();

    let site = Site::folder(&folder);
    assert_says(
        &get(&site, "/?a=b"),
        &["HTTP/1.1 200", "text/html; charset=utf-8", "\r\n\r\nhome"],
    );
    assert_says(&get(&site, "/%C3%A9%20a.css"), &["text/css", "style"]);
    let absolute = format!("/%2F{}", beside.display());
    for target in ["/missing", "/../beside.txt", "/..%2Fbeside.txt", &absolute] {
        assert_says(&get(&site, target), &["HTTP/1.1 404"]);
    }
}

#[test]
fn a_handler_that_panics_is_a_server_error() {
    assert_says(&get(&Site::new(|_| panic!("no database")), "/"), &["HTTP/1.1 500"]);
}

#[test]
#[should_panic = "is no header"]
fn a_header_is_one_line() {
    Response::ok().header("Name", "a\r\nOther: b");
}

#[test]
fn a_folder_that_is_missing_is_named() {
    let root = TempDir::new().unwrap();
    let outcome = quiet::<Plain>().check(|_| _ = Site::folder(root.path().join("dist")));
    is_refused(outcome, &["dist\" is not a folder"]);
}
