//! Screenshots and logs: those that a failure keeps, and those that a test asks for.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::{fs, io, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use chartcheck::{Attachment, attach};
use serde_json::json;

use crate::page::Page;
use crate::setup::Setup;
use crate::tab::{Tab, Task};
use crate::wire::text;

pub(crate) struct Evidence {
    /// The current step's number and event.
    pub title: RefCell<String>,
    /// Whether this is the run that the report will show.
    is_final: bool,
    folder: PathBuf,
    keep_last_run: bool,
    checkpoints: Cell<usize>,
}

/// A file name that no other text has, and that stays in its folder.
fn file_name(text: &str) -> String {
    let spelt = text.chars().map(|c| match c.is_alphanumeric() || "-_ ".contains(c) {
        true => c.to_string(),
        false => c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
    });
    spelt.collect()
}

async fn screenshot(tab: &Tab) -> Result<Vec<u8>, String> {
    let capture = ("Page.captureScreenshot", json!({ "format": "png" }));
    let answer = tab.send_within(tab.timeout, capture).await.map_err(|why| why.to_string())?;
    BASE64_STANDARD.decode(text(&answer["data"])).map_err(|why| why.to_string())
}

async fn attach_screenshot(tab: &Tab, title: &str) {
    attach(match screenshot(tab).await {
        Ok(png) => Attachment::png(title, &png),
        Err(why) => Attachment::text(title, format!("There is no screenshot: {why}")),
    });
}

impl Evidence {
    pub fn new(setup: &Setup, is_final: bool) -> Self {
        let folder = setup.folder.clone().unwrap_or_else(|| {
            let target = chartcheck::record::target_folder().unwrap_or_else(|| "target".into());
            let test = thread::current().name().unwrap_or("main").replace("::", "-");
            target.join("chartcheck/browser").join(file_name(&test))
        });
        let (title, keep_last_run) = (RefCell::new("start".into()), setup.keep_last_run);
        Self { title, is_final, folder, keep_last_run, checkpoints: Cell::new(0) }
    }

    fn save(&self, name: &str, content: &[u8]) -> io::Result<PathBuf> {
        let path = self.folder.join(name);
        fs::create_dir_all(&self.folder)
            .and_then(|()| fs::write(&path, content))
            .map_err(|why| io::Error::other(format!("cannot write {}: {why}", path.display())))?;
        Ok(path)
    }

    pub async fn end_step(&self, tab: &Tab) {
        let title = self.title.take();
        if self.is_final {
            attach_screenshot(tab, &title).await;
        }
    }

    pub async fn end_run(&self, tab: &Tab) {
        // A flaky failure may never come back, so the first is pictured too.
        let is_first = thread::panicking() && !tab.browser.seen_failure.replace(true);
        if self.is_final || is_first {
            let title = Some(self.title.take()).filter(|title| !title.is_empty());
            attach_screenshot(tab, title.as_deref().unwrap_or("end")).await;
        }
        let log = std::mem::take(&mut tab.journal().log);
        if self.keep_last_run
            && let Err(why) = self.save("last-run.log", log.as_bytes())
        {
            eprintln!("{why}");
        }
        attach(Attachment::text("console and network", log));
    }
}

impl Page {
    /// Saves a screenshot of the settled page as `LABEL.png` in [`Setup::folder`], over that of an earlier
    /// run, and returns its path. With an empty label it is named by its number in the run, from 1.
    #[track_caller]
    pub fn checkpoint(&self, label: &str) -> impl Future<Output = PathBuf> {
        let (task, evidence) = (Task::new("page.checkpoint", label), &self.0.evidence);
        async move {
            self.settle_once(&task).await;
            evidence.checkpoints.set(evidence.checkpoints.get() + 1);
            let name = match label {
                "" => evidence.checkpoints.get().to_string(),
                _ => file_name(label),
            };
            let png = screenshot(&self.0.tab).await.unwrap_or_else(|why| task.fail(why));
            if evidence.is_final {
                attach(Attachment::png(format!("checkpoint {name}"), &png));
            }
            evidence.save(&format!("{name}.png"), &png).unwrap_or_else(|why| task.abandon(why))
        }
    }
}
