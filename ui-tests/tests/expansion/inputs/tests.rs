#[model_test(runs = 50, refusals = false)]
fn as_a_function(run: &mut Run<Door>) {
    let mut door = RealDoor::new();
    while let Some(event) = run.next() {
        assert_eq!(door.take(event), run.accepted());
    }
}

chartcheck::model_test! {
    fn as_a_block for Door {
        let mut door = RealDoor::new();

        on Unlock { code } => door.unlock(code),
        on _ => door.wait(),

        compare door.opened() == ctx.opened;
        in Ajar { assert!(door.is_open()); }
        never "jammed": door.is_jammed();
    }
}
