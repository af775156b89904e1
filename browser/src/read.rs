//! What a test reads from a page. Each read is of a page that has settled in this step.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::page::Page;
use crate::tab::Task;

fn typed<T: DeserializeOwned>(task: &Task, value: &Value) -> T {
    T::deserialize(value).unwrap_or_else(|error| task.fail(format!("it gave {value}: {error}")))
}

impl Page {
    async fn read<T: DeserializeOwned>(&self, task: Task, function: &str, argument: Value) -> T {
        self.settle_once(&task).await;
        typed(&task, &self.element(&task, function, argument).await)
    }

    /// Waits for an element, and returns its text as it is shown, trimmed.
    #[track_caller]
    pub fn text(&self, selector: &str) -> impl Future<Output = String> {
        self.read(Task::new("page.text", selector), "text", Value::Null)
    }

    /// Waits for an input, a text area or a `<select>`, and returns its value.
    #[track_caller]
    pub fn value(&self, selector: &str) -> impl Future<Output = String> {
        self.read(Task::new("page.value", selector), "value", Value::Null)
    }

    /// Waits for an element, and returns one of its attributes.
    #[track_caller]
    pub fn attribute(&self, selector: &str, name: &str) -> impl Future<Output = Option<String>> {
        self.read(Task::new("page.attribute", selector), "attribute", name.into())
    }

    /// Waits for a checkbox or a radio button, and says whether it is checked.
    #[track_caller]
    pub fn is_checked(&self, selector: &str) -> impl Future<Output = bool> {
        self.read(Task::new("page.is_checked", selector), "checked", Value::Null)
    }

    /// Waits for an element, and says whether it is enabled.
    #[track_caller]
    pub fn is_enabled(&self, selector: &str) -> impl Future<Output = bool> {
        self.read(Task::new("page.is_enabled", selector), "enabled", Value::Null)
    }

    /// The text of every visible match. It waits for none.
    #[track_caller]
    pub fn texts(&self, selector: &str) -> impl Future<Output = Vec<String>> {
        self.read(Task::new("page.texts", selector), "texts", Value::Null)
    }

    /// Whether any match is visible. It waits for none.
    #[track_caller]
    pub fn is_visible(&self, selector: &str) -> impl Future<Output = bool> {
        self.read(Task::new("page.is_visible", selector), "visible", Value::Null)
    }

    /// Waits until a match is visible.
    #[track_caller]
    pub fn wait_for(&self, selector: &str) -> impl Future<Output = ()> {
        self.read(Task::new("page.wait_for", selector), "present", Value::Null)
    }

    /// Calls a JavaScript function, such as `"key => localStorage[key]"`, with `argument` as data. It awaits
    /// the result, and lets the page settle.
    #[track_caller]
    pub fn eval<T: DeserializeOwned>(
        &self,
        function: &str,
        argument: impl Serialize,
    ) -> impl Future<Output = T> {
        let task = Task::new("page.eval", function);
        async move {
            let argument = serde_json::to_value(argument).unwrap_or_else(|why| task.abandon(why));
            self.settle_once(&task).await;
            let result = self.0.tab.call(&task, function, &[argument]).await;
            let result = result.unwrap_or_else(|why| task.fail(why));
            self.settle(&task).await;
            typed(&task, &result)
        }
    }
}
