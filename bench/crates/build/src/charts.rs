//! Charts of any size.

/// Groups of one compound state and four leaves, with an event for every five states. Each leaf has an
/// entry action, a guarded transition with an action, and a plain one; each group has a timer. `edit`
/// is a number in one guard.
pub fn grouped(states: usize, edit: usize) -> String {
    let groups = states / 5;
    let events = (0..groups).map(|group| format!("Go{group} {{ amount: u32 in 0..100 }},\n"));
    let group = |group: usize| {
        let (next, limit) = ((group + 1) % groups, if group == 0 { 50 + edit } else { 50 });
        let leaves = (0..4).map(|leaf| {
            let onward = (leaf + 1) % 4;
            format!(
                "state Leaf{group}x{leaf} {{
                    entry {{ ctx.visits += 1; }}
                    on Go{group} {{ amount }} if amount < {limit} => Leaf{group}x{onward} do {{ ctx.total += u64::from(amount); }}
                    on Skip => Group{next};
                }}\n"
            )
        });
        format!("state Group{group} {{\n{}after 5s => Group0;\n}}\n", leaves.collect::<String>())
    };
    format!(
        "Big {{\ncontext {{ visits: u64, total: u64 }}\nevents {{ Skip, {} }}\n{}}}",
        events.collect::<String>(),
        (0..groups).map(group).collect::<String>()
    )
}

/// A ring of leaves under the root, each with an event and a timer of its own.
pub fn flat(states: usize) -> String {
    let events: String = (0..states).map(|nth| format!("Go{nth},\n")).collect();
    let state = |nth: usize| {
        let next = (nth + 1) % states;
        format!("state Leaf{nth} {{ on Go{nth} => Leaf{next}; after 1s => Leaf0; }}\n")
    };
    format!("Big {{ events {{ {events} }} {} }}", (0..states).map(state).collect::<String>())
}

/// One region of four states, repeated, so that each name is shared by all the copies.
pub fn repeated(states: usize) -> String {
    format!(
        "Big {{ events {{ Go(usize) }} parallel All {{ state Job[j in 0..{}] {{
            state Idle {{ on Go(j) => Busy; }}
            state Busy {{ on Go(j) if !is!(Idle) => Over; }}
            final Over;
        }} }} }}",
        states / 4 - 1
    )
}
