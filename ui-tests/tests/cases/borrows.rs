use chartcheck::prelude::*;

statechart! {
    Notes {
        context { notes: Vec<String> }
        events { Write(String) }

        on Write(_) if ctx.notes.pop().is_some();
        on Write(text) if text.into_bytes().is_empty();
        on Write(text) do { ctx.notes.push(text); ctx.notes.push(text); }
    }
}

fn main() {}
