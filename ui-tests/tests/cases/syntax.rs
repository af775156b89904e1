use chartcheck::prelude::*;

statechart! {
    Lines {
        events { Open, Close, Set(u8), Move { x: u8 } }

        state Shut {
            on Open -> Ajar;
            on Close => Shut
            on Set { level } => Ajar;
            on Move(x) => Ajar;
            entry ();
            after 30 => Ajar;
        }
        stat Ajar { on Close => Stuck; }
        state Stuck {
            on Open(_) => Shut;
            on Close if => Shut;
            on Set(a, b) => Shut;
            on Move { x } => Shut { }
            on Open => Last;
        }
        state Last
        always true;
    }
}

statechart! {
    Lists {
        context { count u32, limit: u32 = , name: String; other: u8 last: Vec<u8 }
        events { Open Close, Lock; Set(u8 in), Last }
        on Open | Close | Lock | Set(_) | Last do { ctx.limit += ctx.other as u32; }
    }
}

fn uses(lists: Lists) -> (LinesState, [ListsEvent; 3], String) {
    (LinesState::Ajar, [ListsEvent::Open, ListsEvent::Close, ListsEvent::Set(1)], lists.ctx.name)
}

statechart! {
    Regions {
        parallel All {
            state Empty[n in 0..0];
            state Computed[n in 0..COUNT];
        }
        clock 5s;
    }
}

statechart! {
    Macros {
        context { start: bool = is!(A) }
        events { Go }
        state A {
            on Go if { raise!(Go); true };
            on Go if is!() || now!(1).is_zero() do { raise!(); }
        }
    }
}

statechart! { First {} Second {} }

statechart! { Bodiless }

statechart! { pub struct Keyword {} }

statechart! {}

fn main() {}
