//! Acting on a page and reading it.

use chartcheck::prelude::*;

use crate::visit::*;

#[test]
#[ignore = "needs Chromium"]
fn a_click_waits_until_a_user_could_make_it() {
    let html = r#"<div style="height: 3000px"></div><p id=out></p>
        <div id=cover style="position: fixed; inset: 0"></div>
        <script>
          const button = Object.assign(document.createElement("button"), { hidden: true, disabled: true });
          button.onclick = (event) => out.append(`trusted: ${event.isTrusted}`);
          setTimeout(() => document.body.append(button), 300);
          setTimeout(() => button.hidden = false, 500);
          setTimeout(() => button.disabled = false, 700);
          setTimeout(() => cover.remove(), 900);
        </script>"#;
    passes(visit(local(), html, async |page| {
        page.click("button").await;
        assert_eq!(page.text("#out").await, "trusted: true");
    }));
}

#[test]
#[ignore = "needs Chromium"]
fn a_timeout_names_the_selector_the_cause_and_the_line() {
    let html = "<button id=off disabled>a</button><select><option>a</select>";
    let missing = visit(hasty(), html, async |page| _ = page.text("#nowhere").await);
    fails(missing, &["page.text, at ", "actions.rs:", "`#nowhere`: after 2s, nothing matches it"]);
    let off = visit(hasty(), html, async |page| page.click("#off").await);
    fails(off, &["`#off`: after 2s, it is disabled"]);
    let option = visit(hasty(), html, async |page| page.select("select", "b").await);
    fails(option, &[r#"it offers ["a"], and not "b""#]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_never_yields_fails_and_does_not_hang() {
    let html = "<button onclick='for (;;);'>spin</button>";
    let spun = visit(hasty(), html, async |page| page.click("button").await);
    fails(spun, &["`button`: the page did not respond for 2s"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_mistake_in_the_test_is_not_blamed_on_the_page() {
    let html = "<button>a</button>";
    let selector = visit(local(), html, async |page| page.click("')]; done = 1; //").await);
    is_refused(selector, &["this is not a CSS selector"]);
    let key = visit(local(), html, async |page| page.press("button", "Entre").await);
    is_refused(key, &[r#""Entre" is no key"#]);
    let fill = visit(local(), html, async |page| page.fill("button", "a").await);
    is_refused(fill, &["<button> takes no text"]);
}

#[test]
#[ignore = "needs Chromium"]
fn controls_take_what_a_user_would_give_them() {
    let html = r#"<input id=day type=date><input id=box type=checkbox><div id=rich contenteditable>old</div>
        <select onchange="out.append(value)"><option value=fr>France<option value=jp>日本</select>
        <input id=keys onkeydown="if (event.ctrlKey) out.append('^' + event.key)">
        <button id=off disabled title="a'b">off</button><button id=ask onclick="out.append(confirm())">ask</button>
        <b hidden>0</b><b>1</b><b ondblclick="out.append('twice')" onmouseover="title = 'over'" id=two>2</b>
        <p id=out></p>"#;
    passes(visit(local(), html, async |page| {
        page.fill("#day", "2030-02-03").await;
        assert_eq!(page.value("#day").await, "2030-02-03");
        page.fill("#rich", "née").await;
        assert_eq!(page.text("#rich").await, "née");
        assert!(!page.is_checked("#box").await && page.try_click("#box").await);
        assert!(page.is_checked("#box").await);
        assert!(!page.is_enabled("#off").await && !page.try_click("#off").await);
        assert!(!page.try_click("#nowhere").await && !page.is_visible("[hidden]").await);
        assert_eq!(page.attribute(r#"[title="a'b"]"#, "id").await.as_deref(), Some("off"));
        assert_eq!(page.texts("b").await, ["1", "2"]);

        for key in ["a", "é", "Space", "x", "Backspace", "Control+k"] {
            page.press("#keys", key).await;
        }
        assert_eq!(page.value("#keys").await, "aé ");
        page.select("select", "日本").await;
        page.select("select", "jp").await;
        page.hover("#two").await;
        assert_eq!(page.attribute("#two", "title").await.as_deref(), Some("over"));
        page.double_click("#two").await;
        page.click("#ask").await;
        assert_eq!(page.text("#out").await, "^kjptwicetrue");
    }));
}

#[test]
#[ignore = "needs Chromium"]
fn any_text_stays_text() {
    statechart! {
        Field {
            events { Type(String in r#"(\PC|["'`\\<>$é🍮]|</script>|\$\{1\}){0,12}"#) }
            on Type(_);
        }
    }
    let site = serve("<textarea></textarea>");
    passes(quiet::<Field>().step_budget(60).check_async(async |run| {
        let page = local().open(run, &site.url("/")).await;
        while let Some(FieldEvent::Type(text)) = run.next() {
            page.fill("textarea", &text).await;
            assert_eq!(page.value("textarea").await, text);
            assert_eq!(page.eval::<String>("text => text", &text).await, text);
        }
    }));
}

#[test]
#[ignore = "needs Chromium"]
fn half_of_a_surrogate_pair_is_read_as_a_replacement() {
    let html = r#"<p id=out></p><script>out.append("é\\u" + "🍮".slice(1))</script>"#;
    passes(visit(local(), html, async |page| assert_eq!(page.text("p").await, "é\\u\u{fffd}")));
}

#[test]
#[ignore = "needs Chromium"]
fn a_read_follows_what_the_action_set_going() {
    let html = r#"<button>go</button><a href=/second>link</a><form action=/third><input name=q></form>
        <p id=out></p>
        <script>
          out.append(location.pathname + location.search, " ", sessionStorage.loads = +(sessionStorage.loads ?? 0) + 1);
          document.querySelector("button").onclick = async () => {
            const first = await (await fetch("/slow")).text();
            await new Promise((resolve) => setTimeout(resolve));
            const second = await (await fetch("/echo", { method: "POST", body: first })).text();
            requestAnimationFrame(() => out.textContent = second);
          };
        </script>"#;
    passes(visit(local(), html, async |page| {
        page.click("button").await;
        assert_eq!(page.text("#out").await, "at last");
        page.click("a").await;
        assert_eq!(page.text("#out").await, "/second 2");
        page.press("input", "Enter").await;
        assert_eq!(page.text("#out").await, "/third?q= 3");
        page.reload().await;
        assert_eq!(page.text("#out").await, "/third?q= 4");
        page.goto(&page.eval::<String>("() => location.origin", ()).await).await;
        assert_eq!(page.text("#out").await, "/ 5");
    }));
}

#[test]
#[ignore = "needs Chromium"]
fn the_way_to_settle_can_be_replaced() {
    let html = r#"<p class=ready>old</p><button onclick="const p = previousSibling; p.className = '';
        setTimeout(() => { p.className = 'ready'; p.textContent = 'new' }, 500)">go</button>"#;
    let setup = local().settle(async |page| page.wait_for(".ready").await);
    passes(visit(setup, html, async |page| {
        page.click("button").await;
        assert_eq!(page.text("p").await, "new");
    }));
}
