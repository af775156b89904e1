//! Finding the browser, sharing it, and leaving nothing of it.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use chartcheck_browser::{Page, Response, Site};
use chartcheck_tests::scratch::{Output, without_settings};
use tempfile::TempDir;

use crate::visit::*;

#[test]
#[ignore = "needs Chromium"]
fn nothing_is_carried_from_one_run_to_the_next() {
    let site = serve(
        r#"<p id=out></p><script type=module>
          out.append(JSON.stringify([document.cookie, localStorage.length, sessionStorage.length, name]));
          document.cookie = localStorage.a = sessionStorage.a = window.name = "a=1";
        </script>"#,
    );
    // The page's own runtime must not mind the test's.
    let tokio = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let campaign = quiet::<Plain>().runs(3).steps(1).executor(move |run| tokio.block_on(run));
    passes(campaign.check_async(async |run| {
        let page = local().open(run, &site.url("/")).await;
        assert_eq!(page.text("p").await, r#"["",0,0,""]"#);
        while run.next().is_some() {
            page.reload().await;
            assert_eq!(page.text("p").await, r#"["a=1",1,1,"a=1"]"#);
        }
    }));
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_cannot_be_opened_is_no_counterexample() {
    let open =
        |url: String| quiet::<Plain>().check_async(async |run| _ = local().open(run, &url).await);
    let (silent, site) = (Site::new(|_| Response::network_error()), serve(""));
    is_refused(open(silent.url("/")), &["opening the page", "net::ERR_EMPTY_RESPONSE"]);
    // Chromium would take this name to the same server.
    let named = site.url("/").replace("127.0.0.1", "site.localhost");
    is_refused(open(named), &["net::ERR_NAME_NOT_RESOLVED"]);
}

/// The campaign of the tests below, which run it in a process of its own.
#[test]
#[ignore = "other tests run it"]
fn child() {
    let Ok(ending) = env::var("ENDING") else { return };
    let site = serve("");
    passes(quiet::<Plain>().runs(3).steps(1).check_async(async |run| {
        let _page = Page::open(run, &site.url("/")).await;
        while run.next().is_some() {
            match &*ending {
                "panic" => panic!("the body panicked"),
                "abort" => std::process::abort(),
                _ => {}
            }
        }
    }));
}

fn child_process(ending: &str, variables: &[(&str, &Path)]) -> Output {
    let mut command = Command::new(env::current_exe().unwrap());
    without_settings(&mut command).args(["--ignored", "--exact", "lifetime::child"]);
    Output::of(command.env("ENDING", ending).envs(variables.iter().copied()))
}

fn script(path: &Path, text: &str) {
    // A file that this process has written may be busy while another of its threads forks.
    let mut write = Command::new("sh");
    Output::of(write.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#]).arg(path).arg(text))
        .passed();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Whether any process has this folder on its command line.
fn is_in_use(folder: &Path) -> bool {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let mut lines = processes.filter_map(|process| fs::read(process.path().join("cmdline")).ok());
    lines.any(|line| String::from_utf8_lossy(&line).contains(folder.to_str().unwrap()))
}

#[test]
#[ignore = "needs Chromium"]
fn one_browser_serves_a_campaign_and_is_gone_however_that_ends() {
    let folder = TempDir::new().unwrap();
    let (wrapper, launches) = (folder.path().join("wrapper"), folder.path().join("wrapper.log"));
    let chromium = env::var("CHARTCHECK_CHROMIUM").unwrap_or("chromium".into());
    let confined = "--no-proxy-server '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";
    script(&wrapper, &format!(r#"echo "$@" >> "$0.log"; exec '{chromium}' "$@" {confined}"#));

    for ending in ["pass", "panic", "abort"] {
        let temporary = TempDir::new().unwrap();
        let variables = [("CHARTCHECK_CHROMIUM", &*wrapper), ("TMPDIR", temporary.path())];
        let output = child_process(ending, &variables);
        _ = if ending == "pass" { output.passed() } else { output.failed() };

        let flags = fs::read_to_string(&launches).unwrap();
        fs::remove_file(&launches).unwrap();
        assert_eq!(flags.lines().count(), 1, "{flags}");
        assert_says(
            &flags,
            &["--disable-background-networking", temporary.path().to_str().unwrap()],
        );
        assert_eq!(flags.contains("--no-sandbox"), rustix::process::geteuid().is_root());

        let start = Instant::now();
        while is_in_use(temporary.path()) || temporary.path().read_dir().unwrap().next().is_some() {
            assert!(start.elapsed() < Duration::from_secs(20), "something is left after: {ending}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

#[test]
fn a_browser_that_is_missing_or_broken_is_explained() {
    let folder = TempDir::new().unwrap();
    let said = |variable, path: &Path| child_process("pass", &[(variable, path)]).failed().text();
    let advice = "`apt-get install chromium`";
    assert_says(&said("PATH", folder.path()), &["there is no Chromium or Chrome on PATH", advice]);

    let program = folder.path().join("browser");
    assert_says(
        &said("CHARTCHECK_CHROMIUM", &program),
        &["browser\", which is not a program", advice],
    );
    script(&program, "echo 'no libnss3' >&2; exit 3");
    assert_says(&said("CHARTCHECK_CHROMIUM", &program), &["exit status: 3", "no libnss3"]);
}
