// Usage: node pictures.js FOLDER
// Renders each .svg, .dot, .mermaid and .html file in the folder, checks what is shown, and leaves a
// screenshot beside it.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

// What the picture of the chart `Awkward` must spell out, in every format.
const AWKWARD = [
  "</text><script>alert(2)</script>",
  `a|b ]]> "quoted" 'too'`,
  "bell\\u{7} \\u{1b}[31m line\\nbreak",
  "back\\N slash\\",
  "--> [*] : `go` &amp; {x}",
  "<img src=x onerror=alert(3)>",
  "reset; direction LR %%{init}",
  "$$x$$ **b** _i_",
  "注文を確認しています",
];

/** Runs in the page: the texts of our own pictures that overlap another, or leave their box. */
function misplaced() {
  const faults = [];
  for (const chart of document.querySelectorAll("svg.chart")) {
    const slack = (2 * chart.getBoundingClientRect().width) / chart.viewBox.baseVal.width;
    const texts = [...chart.querySelectorAll("text")].map((text) => [text, text.getBoundingClientRect()]);
    const leaves = [...chart.querySelectorAll(".leaf > .box")].map((box) => [box, box.getBoundingClientRect()]);
    const meet = (a, b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
    for (const [text, at] of texts) {
      const box = text.parentNode.parentNode.querySelector(":scope > rect").getBoundingClientRect();
      const outside = Math.max(box.left - at.left, at.right - box.right, box.top - at.top, at.bottom - box.bottom);
      if (outside > slack) faults.push(`clipped: ${text.textContent}`);
      if (texts.some(([other, there]) => other !== text && meet(at, there))) faults.push(`overlaps: ${text.textContent}`);
      if (leaves.some(([leaf, there]) => !leaf.parentNode.contains(text) && meet(at, there))) {
        faults.push(`covers a state: ${text.textContent}`);
      }
    }
  }
  return faults;
}

async function stepThrough(trace) {
  const active = () => trace.locator(".state.now > title").allTextContents();
  const rows = trace.locator(".steps tr");
  for (let step = 0; step < (await rows.count()); step++) {
    assert.equal(await rows.nth(step).getAttribute("aria-current"), "true");
    const listed = (await rows.nth(step).getAttribute("data-active")).split(" ").filter((state) => state > 0);
    assert.equal((await active()).length, listed.length);
    const took = await rows.nth(step).getAttribute("data-took");
    assert.equal((await trace.locator("text.now").count()) > 0, took !== "");
    await trace.getByRole("button", { name: "Forward" }).click();
  }
  await trace.getByRole("button", { name: "Back" }).click();
}

const show = {
  async html(page, file) {
    await page.goto(pathToFileURL(file).href);
    for (const trace of await page.locator(".trace").all()) await stepThrough(trace);
  },
  svg: (page, file) => page.setContent(fs.readFileSync(file, "utf8")),
  dot: (page, file) => page.setContent(execFileSync("dot", ["-Tsvg", file], { encoding: "utf8" })),
  async mermaid(page, file) {
    await page.addScriptTag({ path: require.resolve("mermaid/dist/mermaid.min.js") });
    const render = async (text) => {
      await mermaid.parse(text);
      document.body.innerHTML = (await mermaid.render("picture", text)).svg;
    };
    await page.evaluate(render, fs.readFileSync(file, "utf8"));
  },
};

async function check(browser, file, colorScheme) {
  const page = await browser.newPage({ colorScheme, viewport: { width: 1400, height: 900 } });
  const surprises = [];
  page.on("dialog", (dialog) => (surprises.push(`a script said ${dialog.message()}`), dialog.dismiss()));
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("request", (request) => request.isNavigationRequest() || surprises.push(`fetched ${request.url()}`));
  await show[path.extname(file).slice(1)](page, file);
  await page.screenshot({ path: `${file}.${colorScheme}.png`, fullPage: true });
  assert.deepEqual([...surprises, ...(await page.evaluate(misplaced))], [], file);
  if (path.basename(file).startsWith("Awkward")) {
    const squeezed = (text) => text.replace(/\s/g, "");
    const shown = squeezed(await page.locator("svg").textContent());
    assert.deepEqual(AWKWARD.filter((name) => !shown.includes(squeezed(name))), [], file);
  }
  await page.close();
}

async function main(folder) {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  try {
    const files = fs.readdirSync(folder).filter((name) => path.extname(name).slice(1) in show);
    assert.notEqual(files.length, 0);
    for (const name of files) {
      for (const scheme of name.endsWith(".html") ? ["light", "dark"] : ["light"]) {
        await check(browser, path.resolve(folder, name), scheme);
      }
    }
    console.log(`${files.length} files render as they should`);
  } finally {
    await browser.close();
  }
}

main(process.argv[2]);
