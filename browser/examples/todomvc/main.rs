//! Tests a page that was not written for chartcheck: TodoMVC in plain JavaScript, from npm.
//!
//! `cargo run -p chartcheck-browser --example todomvc`

use std::process::{Command, Stdio};

use chartcheck::prelude::*;
use chartcheck_browser::{Page, Setup, Site};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Filter {
    #[default]
    All,
    Active,
    Completed,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Todo {
    title: &'static str,
    done: bool,
}

const TITLES: [&str; 4] = ["milk", "crème brûlée 🍮", "'a' & \"b\"", ""];

statechart! {
    Todos {
        context { todos: Vec<Todo>, filter: Filter }
        events {
            #[weight(3)]
            Add(&'static str in pick(TITLES)) when ctx.todos.len() < 5,
            #[weight(2)]
            Toggle(usize in 0..ctx.shown().len()),
            Edit { row: usize in 0..ctx.shown().len(), title: &'static str in pick(TITLES), keep: bool },
            Destroy(usize in 0..ctx.shown().len()),
            ToggleAll when !ctx.todos.is_empty(),
            ClearCompleted,
            Show(Filter in pick([Filter::All, Filter::Active, Filter::Completed]))
                when !ctx.todos.is_empty(),
            #[weight(0.3)]
            Reload,
        }

        on Add(title) if !title.is_empty() do { ctx.todos.push(Todo { title, done: false }); }
        on Toggle(row) do { ctx.row(row).done ^= true; }
        on Edit { row, title, keep: true } do {
            ctx.row(row).title = title;
            ctx.todos.retain(|todo| !todo.title.is_empty());
        }
        on Destroy(row) do { ctx.todos.remove(ctx.shown()[row]); }
        on ToggleAll do {
            let done = ctx.left() > 0;
            ctx.todos.iter_mut().for_each(|todo| todo.done = done);
        }
        on ClearCompleted if ctx.left() < ctx.todos.len() do { ctx.todos.retain(|todo| !todo.done); }
        on Show(filter) do { ctx.filter = filter; }
        on Edit { .. } | Reload;
    }
}

impl TodosContext {
    /// The index of each row's todo.
    fn shown(&self) -> Vec<usize> {
        let hidden = |todo: &Todo| if todo.done { Filter::Active } else { Filter::Completed };
        (0..self.todos.len()).filter(|&index| hidden(&self.todos[index]) != self.filter).collect()
    }

    fn row(&mut self, row: usize) -> &mut Todo {
        let index = self.shown()[row];
        &mut self.todos[index]
    }

    fn titles(&self, only_done: bool) -> Vec<&str> {
        let todos = self.shown().into_iter().map(|index| &self.todos[index]);
        todos.filter(|todo| todo.done || !only_done).map(|todo| todo.title).collect()
    }

    fn left(&self) -> usize {
        self.todos.iter().filter(|todo| !todo.done).count()
    }
}

fn serve() -> Site {
    let mut install =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/todomvc/install"));
    let installed = install.stderr(Stdio::inherit()).output().expect("there is a shell");
    assert!(installed.status.success(), "npm could not install TodoMVC");
    Site::folder(String::from_utf8_lossy(&installed.stdout).trim_end())
}

fn in_row(row: usize, part: &str) -> String {
    format!("#todo-list li:nth-child({}) {part}", row + 1)
}

async fn enter(page: &Page, selector: &str, text: &str, key: &str) {
    page.fill(selector, text).await;
    page.press(selector, key).await;
}

chartcheck::model_test! {
    #[ignore = "needs Chromium and npm"]
    #[options(steps = 40, step_budget = 300)]
    async fn todomvc_follows_its_specification for Todos {
        let url = run.shared(serve).url("/examples/vanillajs/");
        let page = Setup::new().loopback_only(true).open(run, &url).await;

        on Add(title) => enter(&page, "#new-todo", title, "Enter").await,
        on Toggle(row) => page.click(&in_row(row, ".toggle")).await,
        on Edit { row, title, keep } => {
            page.double_click(&in_row(row, "label")).await;
            enter(&page, &in_row(row, ".edit"), title, if keep { "Enter" } else { "Escape" }).await;
        },
        on Destroy(row) => {
            page.hover(&in_row(row, "label")).await;
            page.click(&in_row(row, ".destroy")).await;
        },
        on ToggleAll => page.click("#toggle-all").await,
        on ClearCompleted => assert_eq!(page.try_click("#clear-completed").await, run.accepted()),
        on Show(filter) => page.click(&format!("#filters li:nth-child({}) a", filter as u8 + 1)).await,
        on Reload => page.reload().await,

        compare page.texts("#todo-list label").await == ctx.titles(false);
        compare page.texts("#todo-list .completed label").await == ctx.titles(true);
        compare page.texts("#todo-count strong").await.pop()
            == (!ctx.todos.is_empty()).then(|| ctx.left().to_string());
    }
}

/// The page pastes a title into its HTML as it is.
fn main() {
    let campaign = Campaign::new().name("todomvc").steps(10).step_budget(300).save_failures(false);
    let campaign = campaign.generator("Add.0", pick(["milk", "<i>milk</i>"]));
    let failure =
        campaign.check(todomvc_follows_its_specification_body).expect_err("markup is lost");
    println!("{failure}");
    assert_eq!(failure.events(), [TodosEvent::Add("<i>milk</i>")]);
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_title_is_taken_for_html() {
    main();
}
