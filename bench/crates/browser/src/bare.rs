//! The same work through chromiumoxide alone, which neither waits, settles nor judges.

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType, MouseButton,
};
use chromiumoxide::cdp::browser_protocol::target::CreateTargetParams;
use chromiumoxide::{Browser, BrowserConfig, Page};
use futures::StreamExt;

use crate::cost::{Cost, Meter};
use crate::{RUNS, STEPS, WARM_UP};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The least that DevTools allows: two mouse events at a known point, and one expression.
async fn raw(page: &Page) -> Outcome<String> {
    for kind in [DispatchMouseEventType::MousePressed, DispatchMouseEventType::MouseReleased] {
        let mut event = DispatchMouseEventParams::new(kind, 20, 20);
        (event.button, event.click_count) = (Some(MouseButton::Left), Some(1));
        page.execute(event).await?;
    }
    Ok(page.evaluate_expression("document.querySelector('p').innerText").await?.into_value()?)
}

async fn by_element(page: &Page) -> Outcome<String> {
    page.find_element("button").await?.click().await?;
    Ok(page.find_element("p").await?.inner_text().await?.unwrap_or_default())
}

async fn step(page: &Page, click: impl AsyncFn(&Page) -> Outcome<String>) -> Outcome<Cost> {
    page.reload().await?;
    let mut meter = Meter::start();
    for clicks in 1..=WARM_UP + STEPS {
        assert_eq!(click(page).await?, clicks.to_string());
        if clicks == WARM_UP {
            meter = Meter::start();
        }
    }
    Ok(meter.each_of(STEPS))
}

async fn fresh_run(browser: &Browser, url: &str) -> Outcome<Cost> {
    let meter = Meter::start();
    for _ in 0..RUNS {
        let context = browser.create_browser_context(Default::default()).await?;
        let mut blank = CreateTargetParams::new("about:blank");
        blank.browser_context_id = Some(context.clone());
        assert_eq!(raw(browser.new_page(blank).await?.goto(url).await?).await?, "1");
        browser.dispose_browser_context(context).await?;
    }
    Ok(meter.each_of(RUNS))
}

/// A raw step, a step by element, and a fresh run.
pub async fn measure(url: &str) -> Outcome<[Cost; 3]> {
    let profile = tempfile::tempdir()?;
    let confined = "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
    let mut config = BrowserConfig::builder().new_headless_mode().user_data_dir(&profile);
    config = config.args(["disable-gpu", "disable-component-update", "no-proxy-server", confined]);
    // As chartcheck does, since these add to the cost of a context or a click.
    let idle = "SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,RenderDocument,DeferRendererTasksAfterInput";
    config = config.arg(("disable-features", idle));
    if nix::unistd::geteuid().is_root() {
        config = config.no_sandbox();
    }
    let (mut browser, handler) = Browser::launch(config.build()?).await?;
    tokio::spawn(handler.count());
    let page = browser.new_page(url).await?;
    let costs =
        [step(&page, raw).await?, step(&page, by_element).await?, fresh_run(&browser, url).await?];
    browser.close().await?;
    browser.wait().await?;
    Ok(costs)
}
