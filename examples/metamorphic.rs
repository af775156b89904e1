//! A text buffer, tested with no model of its text: sequences that mean the same must do the same.
//! The buggy one leaves its redo stack alone when it deletes.
//!
//! `cargo run --example metamorphic`

use chartcheck::prelude::*;

statechart! {
    /// It says what may be sent, and nothing of what the editor should do.
    Editing {
        events { #[weight(2)] Type(char in 'a'..='z'), Backspace, Undo, Redo }
        on _;
    }
}

use EditingEvent::{Backspace, Redo, Type, Undo};

#[derive(Default)]
struct Editor {
    text: String,
    undo: Vec<String>,
    redo: Vec<String>,
    buggy: bool,
}

impl Editor {
    fn apply(&mut self, event: EditingEvent) {
        let (from, to) = match event {
            Undo => (&mut self.undo, &mut self.redo),
            Redo => (&mut self.redo, &mut self.undo),
            Type(letter) => {
                self.undo.push(self.text.clone());
                self.redo.clear();
                return self.text.push(letter);
            }
            Backspace => {
                self.undo.push(self.text.clone());
                if !self.buggy {
                    self.redo.clear();
                }
                self.text.pop();
                return;
            }
        };
        if let Some(text) = from.pop() {
            to.push(std::mem::replace(&mut self.text, text));
        }
    }
}

fn relations(run: &mut Run<Editing>, buggy: bool) {
    let mut twins = run.twins(
        |_| Editor { buggy, ..Editor::default() },
        Editor::apply,
        |editor| editor.text.clone(),
    );
    let letter = run.draw(chartcheck::range('a'..='z'));
    twins.agree(run, "undo takes back a letter", [Type(letter), Undo], []);
    twins.agree(run, "redo brings it back", [Type(letter), Undo, Redo], [Type(letter)]);
    twins.agree(run, "an edit leaves nothing to redo", [Backspace, Redo], [Backspace]);
}

fn main() {
    let campaign = Campaign::<Editing>::new().name("metamorphic").save_failures(false);
    println!("{}", campaign.check(|run| relations(run, false)).expect("the mended editor passes"));

    let failure = campaign.check(|run| relations(run, true)).expect_err("a stale redo is found");
    println!("{failure}");
    assert!(matches!(failure.events(), [Type('a'), Undo]));
}

#[test]
fn the_example_runs() {
    main();
}
