statechart! {
    /// A door with a lock.
    pub Door {
        context { opened: u32, code: u8 in 1..=9 }
        events {
            #[weight(3)]
            Open,
            Unlock { code: u8 in pick([1, ctx.code]) } -> bool else false,
            Knock(String) when !is!(Ajar),
        }
        effects { Creak }

        parallel Shut {
            state Bolt {
                state Locked { on Unlock { code } if code == ctx.code => Free do { true } }
                state Free { on Open => Ajar do { ctx.opened += 1; } }
                history Was;
            }
            state Bell[b in 0..2] { on Knock(_) if b == 0; }
        }
        state Ajar {
            entry { emit!(Creak); }
            after 30s => Was;
            auto if ctx.opened > 99 => Worn;
        }
        final Worn;

        always "wears out": ctx.opened <= 100;
        reachable Ajar;
    }
}
