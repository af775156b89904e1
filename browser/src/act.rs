//! What a user does to a page. Each action waits for its element, and then lets the page settle.

use chromiumoxide::keys::get_key_definition;
use futures::future::join;
use serde_json::{Value, json};

use crate::page::Page;
use crate::tab::Task;

/// DevTools' bit for each is 1 shifted by its index.
const MODIFIERS: [&str; 4] = ["Alt+", "Control+", "Meta+", "Shift+"];
const SHIFT: u8 = 8;

/// The parameters of a key's events, but for their type.
fn keystroke(name: &str) -> Option<Value> {
    let (mut key, mut modifiers) = (name, 0);
    while let Some(index) = MODIFIERS.iter().position(|modifier| key.starts_with(modifier)) {
        (key, modifiers) = (&key[MODIFIERS[index].len()..], modifiers | 1 << index);
    }
    let character = |key: &str| (key.chars().count() == 1).then(|| key.to_owned());
    let (mut stroke, text) = match get_key_definition(if key == "Space" { " " } else { key }) {
        Some(known) => (
            json!({ "key": known.key, "code": known.code, "windowsVirtualKeyCode": known.key_code }),
            known.text.map(String::from).or(character(known.key)),
        ),
        None => (json!({ "key": key }), Some(character(key)?)),
    };
    stroke["modifiers"] = modifiers.into();
    stroke["text"] = text.filter(|_| modifiers & !SHIFT == 0).unwrap_or_default().into();
    Some(stroke)
}

impl Page {
    /// Waits until a function of `elements.js` finds what it needs at the task's selector.
    pub(crate) async fn element(&self, task: &Task, function: &str, argument: Value) -> Value {
        let arguments = [function.into(), task.subject.as_str().into(), argument];
        self.wait(task, async || self.0.tab.ask(task, &arguments).await).await
    }

    async fn mouse(&self, task: &Task, point: &Value, kind: &str, clicks: u8) {
        let button = if clicks == 0 { "none" } else { "left" };
        let event = json!({
            "type": kind, "x": point[0], "y": point[1], "button": button, "clickCount": clicks,
        });
        self.0.tab.send(task, "Input.dispatchMouseEvent", event).await;
    }

    async fn click_at(&self, task: &Task, point: &Value, times: u8) {
        for clicks in 1..=times {
            // They are sent in order, and the second need not wait for the first's answer.
            let [press, release] =
                ["mousePressed", "mouseReleased"].map(|kind| self.mouse(task, point, kind, clicks));
            join(press, release).await;
        }
        self.settle(task).await;
    }

    async fn click_on(&self, task: Task, times: u8) {
        self.note(&task, "");
        let point = self.element(&task, "point", true.into()).await;
        self.click_at(&task, &point, times).await;
    }

    async fn strike(&self, task: &Task, key: &str) {
        let mut stroke = keystroke(key).unwrap_or_else(|| {
            task.abandon(format!("{key:?} is no key, such as \"é\", \"Enter\" or \"Shift+Tab\""))
        });
        for kind in ["keyDown", "keyUp"] {
            stroke["type"] = kind.into();
            self.0.tab.send(task, "Input.dispatchKeyEvent", stroke.clone()).await;
        }
    }

    fn note(&self, task: &Task, argument: &str) {
        self.0.tab.journal().note(format!("{} {} {argument}", task.what, task.subject).trim_end());
    }

    /// Clicks an element with the mouse, once it is visible, enabled, still and not covered.
    #[track_caller]
    pub fn click(&self, selector: &str) -> impl Future<Output = ()> {
        self.click_on(Task::new("page.click", selector), 1)
    }

    /// Clicks twice.
    #[track_caller]
    pub fn double_click(&self, selector: &str) -> impl Future<Output = ()> {
        self.click_on(Task::new("page.double_click", selector), 2)
    }

    /// Clicks an element if the settled page lets a user do so, and says whether it did. Compare that with
    /// [`Run::accepted`](chartcheck::Run::accepted).
    #[track_caller]
    pub fn try_click(&self, selector: &str) -> impl Future<Output = bool> {
        let task = Task::new("page.try_click", selector);
        async move {
            self.note(&task, "");
            let point = self.element(&task, "pointIfAny", Value::Null).await;
            if !point.is_null() {
                self.click_at(&task, &point, 1).await;
            }
            !point.is_null()
        }
    }

    /// Moves the mouse over an element.
    #[track_caller]
    pub fn hover(&self, selector: &str) -> impl Future<Output = ()> {
        let task = Task::new("page.hover", selector);
        async move {
            self.note(&task, "");
            let point = self.element(&task, "point", false.into()).await;
            self.mouse(&task, &point, "mouseMoved", 0).await;
            self.settle(&task).await;
        }
    }

    /// Replaces the text of an input, a text area or an editable element, which keeps the focus.
    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) -> impl Future<Output = ()> {
        let task = Task::new("page.fill", selector);
        async move {
            self.note(&task, &format!("{text:?}"));
            let to_type = self.element(&task, "prepareToFill", text.into()).await == true;
            match text {
                _ if !to_type => {}
                "" => self.strike(&task, "Delete").await,
                _ => _ = self.0.tab.send(&task, "Input.insertText", json!({ "text": text })).await,
            }
            self.settle(&task).await;
        }
    }

    /// Focuses an element and presses a key: a character, or a name such as `Enter` or `Shift+Tab`.
    #[track_caller]
    pub fn press(&self, selector: &str, key: &str) -> impl Future<Output = ()> {
        let task = Task::new("page.press", selector);
        async move {
            self.note(&task, key);
            self.element(&task, "focus", Value::Null).await;
            self.strike(&task, key).await;
            self.settle(&task).await;
        }
    }

    /// Chooses the option of a `<select>` that has this value, or else this label.
    #[track_caller]
    pub fn select(&self, selector: &str, option: &str) -> impl Future<Output = ()> {
        let task = Task::new("page.select", selector);
        async move {
            self.note(&task, &format!("{option:?}"));
            self.element(&task, "select", option.into()).await;
            self.settle(&task).await;
        }
    }

    /// Goes to another address, with the same cookies, storage and clock.
    #[track_caller]
    pub fn goto(&self, url: &str) -> impl Future<Output = ()> {
        let task = Task::new("page.goto", url);
        async move {
            self.note(&task, "");
            self.navigate(&task, url).await;
        }
    }

    /// Loads the page again.
    #[track_caller]
    pub fn reload(&self) -> impl Future<Output = ()> {
        let (task, tab) = (Task::new("page.reload", ""), &self.0.tab);
        async move {
            self.note(&task, "");
            let old = tab.journal().context.clone();
            tab.send(&task, "Page.reload", Value::Null).await;
            let replaced = async || match tab.journal().context != old {
                true => Ok(()),
                false => Err("the page has not loaded again".into()),
            };
            self.wait(&task, replaced).await;
            self.settle(&task).await;
        }
    }
}
