for (const trace of document.querySelectorAll(".trace")) {
  const rows = [...trace.querySelectorAll(".steps tr")];
  const numbers = (text) => text.split(" ").filter(Boolean);
  let current;
  const show = (step) => {
    current = Math.max(0, Math.min(rows.length - 1, step));
    const active = numbers(rows[current].dataset.active);
    const took = numbers(rows[current].dataset.took);
    rows.forEach((row, index) => row.setAttribute("aria-current", index === current));
    for (const state of trace.querySelectorAll("[data-s]")) {
      state.classList.toggle("now", state.dataset.s !== "0" && active.includes(state.dataset.s));
    }
    for (const part of trace.querySelectorAll("[data-t]")) {
      part.classList.toggle("now", numbers(part.dataset.t).some((t) => took.includes(t)));
    }
    follow();
  };
  // A chart at its actual size scrolls, so the step is kept in the middle of it.
  const follow = () => {
    const canvas = trace.querySelector(".canvas");
    const at = canvas.querySelector(".leaf.now")?.getBoundingClientRect();
    const view = canvas.getBoundingClientRect();
    const off = (from, to) => (at[from] + at[to] - view[from] - view[to]) / 2;
    if (at) canvas.scrollBy(off("left", "right"), off("top", "bottom"));
  };
  trace.addEventListener("change", follow);
  const move = (by) => {
    show(current + by);
    rows[current].scrollIntoView({ block: "nearest" });
  };
  rows.forEach((row, index) => row.addEventListener("click", () => show(index)));
  for (const button of trace.querySelectorAll("[data-by]")) {
    button.addEventListener("click", () => move(Number(button.dataset.by)));
  }
  trace.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (by) {
      event.preventDefault();
      move(by);
    }
  });
  show(0);
}
