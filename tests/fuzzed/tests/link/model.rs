use chartcheck::prelude::*;

statechart! {
    pub Words {
        context { sent: usize }
        events { Send(u32), Flush -> usize }

        on Send(_) do { ctx.sent += 1; }
        on Flush do { std::mem::take(&mut ctx.sent) }
    }
}

pub fn play(run: &mut Run<Words>) {
    let mut link = link::Link::default();
    while let Some(event) = run.next() {
        match event {
            WordsEvent::Send(word) => link.send(word),
            WordsEvent::Flush => assert_eq!(&WordsReply::Flush(link.flush()), run.reply()),
        }
    }
}
