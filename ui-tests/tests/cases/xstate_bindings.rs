use chartcheck::prelude::*;

statechart! {
    Names from "shop.json" {
        context { guards: u8 }
        events { AddIten(u8), Pay -> u8 }

        guard "has item": true;
        guard "fits": is!("payed");
        guard "fits": false;
        action "show spinner" on Pay do {}
        service "charge" { ok(u8) }
        delay "time out": 1s;
        state Extra;
    }
}

statechart! {
    Types from "shop.json" {
        context { items: u32 }
        events { "add item" as Add { qty: u32 } }

        guard "has items": ctx.items;
        action "add" on Add { qty } do { ctx.itms += qty; }
        delay "timeout": ctx.items;
    }
}

fn main() {}
