//! The tree of states.

use std::collections::HashSet;

use super::Importer;
use super::json::Node;
use crate::chart::{Claim, Kind, REGIONS, State};
use crate::errors::{Parsed, unknown};
use crate::words::{Words, pascal};

const KEYS: [&str; 17] = [
    "id",
    "type",
    "initial",
    "states",
    "history",
    "target",
    "on",
    "onDone",
    "after",
    "always",
    "invoke",
    "entry",
    "exit",
    "tags",
    "meta",
    "description",
    "output",
];
/// Besides `version`, these hold only JavaScript's data and types, which no stub reads.
const ROOT_KEYS: [&str; 9] = [
    "version",
    "context",
    "types",
    "schemas",
    "schema",
    "$schema",
    "tsTypes",
    "predictableActionArguments",
    "preserveActionOrder",
];

fn kind(node: &Node<'_>) -> Parsed<Kind> {
    let has_children = !node.value["states"].is_empty();
    let history = node.get("history").filter(|history| *history.value != false);
    let kind = match node.optional_text("type")? {
        None if has_children || history.is_none() => return Ok(Kind::Plain),
        Some("compound") => return Ok(Kind::Plain),
        Some("parallel") => return Ok(Kind::Parallel),
        Some("atomic") => Kind::Plain,
        Some("final") => Kind::Final,
        Some("history") | None => match history {
            Some(history) if *history.value == "deep" => Kind::History { deep: true },
            Some(history) if *history.value != "shallow" && *history.value != true => {
                return history.fail("expected \"shallow\" or \"deep\"");
            }
            _ => Kind::History { deep: false },
        },
        Some(other) => {
            let known = ["atomic", "compound", "parallel", "final", "history"];
            return node.require("type")?.fail(unknown("type", other, known));
        }
    };
    if has_children {
        let kind = &node.value["type"];
        return node.fail(format!(
            "a state of type `{kind}` has no children; remove its `type` or its `states`"
        ));
    }
    Ok(kind)
}

impl<'a> Importer<'a> {
    /// Fails if the file is no chart, or is past a limit.
    pub(super) fn states(&mut self, root: Node<'a>) -> Parsed<()> {
        if root.get("states").is_none() {
            return root.fail("expected an XState chart: an object with `states`");
        }
        let [id, version] =
            ["id", "version"].map(|key| self.errors.keep(root.optional_text(key)).flatten());
        self.chart.id = self.chart.id.take().or(id.map(String::from));
        self.chart.version = self.chart.version.take().or(version.map(String::from));
        match self.errors.keep(kind(&root)) {
            Some(Kind::Parallel) => self.chart.states[0].kind = Kind::Parallel,
            Some(Kind::Plain) | None => {}
            Some(_) => {
                self.errors.push(root.error("the root is compound or parallel; remove its `type`"))
            }
        }
        if id.is_none() {
            self.import().ids.push((0, "(machine)".into()));
        }
        self.state(root, id.unwrap_or("(machine)").to_owned(), &mut HashSet::new())?;
        for state in 0..self.nodes.len() {
            let read = self.initial(state).and_then(|()| self.history_default(state));
            self.errors.keep(read);
        }
        self.reachable_paths();
        Ok(())
    }

    /// Fills in the state that was added last. `default_id` is its id unless it has its own.
    fn state(
        &mut self,
        node: Node<'a>,
        default_id: String,
        ids: &mut HashSet<String>,
    ) -> Parsed<()> {
        let index = self.nodes.len();
        if let Some(message) = self.chart.past_limits() {
            return node.fail(message);
        }
        if !node.value.is_object() {
            self.errors.push(node.error("expected a state, which is an object"));
        }
        node.only(&[&KEYS[..], if index == 0 { &ROOT_KEYS } else { &[] }].concat(), self.errors);
        let id = self.errors.keep(node.optional_text("id")).flatten();
        if let Some(id) = id {
            if !ids.insert(id.into()) {
                self.errors.push(node.error(format!("duplicate id `{id}`; rename one")));
            }
            self.import().ids.push((index, id.into()));
        }
        self.chart.states[index].line = node.line();
        self.notes(index, &node);
        self.ids.push(id.unwrap_or(&default_id).to_owned());
        self.nodes.push(node.clone());

        let mut words = Words::default();
        for (key, child) in node.entries("states", self.errors) {
            let kind = self.errors.keep(kind(&child)).unwrap_or(Kind::Plain);
            let word = words.claim(pascal(key, "State"));
            self.chart
                .states
                .push(State { word, ..State::new(key.into(), self.span, kind, index) });
            self.state(child, format!("{default_id}.{key}"), ids)?;
        }
        self.chart.states[index].end = self.chart.states.len();
        Ok(())
    }

    fn notes(&mut self, state: usize, node: &Node<'a>) {
        for tag in node.list("tags") {
            self.chart.states[state].tags.extend(self.errors.keep(tag.text()).map(String::from));
        }
        let description = self.errors.keep(node.optional_text("description")).flatten();
        self.import().descriptions.extend(description.map(|text| (state, text.into())));
        self.import().metas.extend(node.get("meta").map(|meta| (state, meta.value.dump())));
    }

    fn initial(&mut self, state: usize) -> Parsed<()> {
        let (node, def) = (&self.nodes[state], &self.chart.states[state]);
        if def.end == state + 1 {
            return Ok(());
        } else if self.chart.substates(state).next().is_none() {
            return node.fail("its history has nothing to remember; give it other child states");
        } else if def.kind != Kind::Plain
            || !node.value["type"].is_null() && node.value["type"] != "compound"
        {
            return Ok(());
        }
        let Some(mut initial) = node.get("initial") else {
            return node.fail("this state has children and no `initial`; name the one to start in");
        };
        if initial.value.is_object() {
            initial.only(&["target", "actions", "meta", "description"], self.errors);
            if let Some(action) = initial.list("actions").first() {
                return action
                    .fail("actions on `initial` are not supported; move them to an `entry`");
            }
            initial = initial.require("target")?;
        }
        let child =
            self.chart.child_by_key(state, initial.text()?).map_err(|why| initial.error(why))?;
        self.chart.states[child].initial = true;
        Ok(())
    }

    fn history_default(&mut self, state: usize) -> Parsed<()> {
        let (node, def) = (&self.nodes[state], &self.chart.states[state]);
        let Some(target) = node.get("target") else { return Ok(()) };
        if !def.is_history() {
            return target.fail("only a history state has a `target`; use `always` to move on");
        }
        let targets = self.targets(state, node)?;
        let inside =
            |&to: &usize| to != state && to != def.parent && self.chart.contains(def.parent, to);
        if !targets.iter().all(inside) {
            return target
                .fail("a history state's default must be another state inside its parent");
        }
        self.chart.states[state].default.states = targets;
        Ok(())
    }

    /// The `target` of a transition or a history state: siblings, `.children` or `#ids`.
    pub(super) fn targets(&self, source: usize, node: &Node<'a>) -> Parsed<Vec<usize>> {
        let (chart, mut states) = (&*self.chart, Vec::new());
        for target in if node.value.is_string() { node.items() } else { node.list("target") } {
            let path = target.text()?;
            let found = match path.strip_prefix('.') {
                _ if path.is_empty() => continue,
                Some("") => Ok(source),
                Some(path) => chart.state_by_keys(source, path),
                None if source == 0 && !path.starts_with('#') => {
                    Err(format!("the root has no siblings; for its child, write `.{path}`"))
                }
                None => chart.state_by_keys(chart.states[source].parent, path),
            };
            let state = found.map_err(|why| target.error(why))?;
            if states.contains(&state) {
                continue;
            }
            if let Some(&other) = states.iter().find(|&&other| chart.targets_conflict(other, state))
            {
                let other = &chart.states[other].name;
                return target.fail(format!("this conflicts with the target `{other}`; {REGIONS}"));
            }
            states.push(state);
        }
        Ok(states)
    }

    /// In `reachable "text"`, text that is no tag may be a state's path.
    fn reachable_paths(&mut self) {
        for index in 0..self.chart.properties.len() {
            let name = &self.chart.properties[index].name;
            let is_tag = self.chart.states.iter().any(|state| state.tags.contains(name));
            if let (false, Ok(state)) = (is_tag, self.chart.state_by_keys(0, name))
                && let Claim::Reachable(targets) = &mut self.chart.properties[index].claim
                && targets.paths.is_empty()
            {
                targets.states.push(state);
            }
        }
    }
}
