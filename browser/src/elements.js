// Finds elements for the test. This runs in every document before the page's own scripts.
//
// Each function answers { found }, or { wait } with the reason to look again, or { mistake } if the
// test is wrong.
(() => {
  const nextFrame = requestAnimationFrame.bind(window);
  const wait = (why) => { throw { wait: why }; };
  const mistake = (why) => { throw { mistake: why }; };
  const tag = (element) => `<${element.localName}${element.id ? ` id="${element.id}"` : ""}>`;

  const matches = (selector) => {
    try {
      return [...document.querySelectorAll(selector)];
    } catch {
      mistake("this is not a CSS selector");
    }
  };
  const visible = (element) => element.checkVisibility({ visibilityProperty: true });
  const enabled = (element) => !element.closest(":is(button, input, select, textarea):disabled, [aria-disabled=true]");
  const text = (element) => (element.innerText ?? element.textContent).trim();

  const first = (selector) => {
    const all = matches(selector);
    return all.find(visible) ?? wait(all.length ? "it is hidden" : "nothing matches it");
  };
  const usable = (selector) => {
    const element = first(selector);
    return enabled(element) ? element : wait("it is disabled");
  };
  const property = (selector, name) => {
    const element = first(selector);
    return element[name] ?? mistake(`${tag(element)} has no \`${name}\``);
  };

  const centre = (element) => {
    const box = [...element.getClientRects()].find((box) => box.width && box.height) ?? wait("it has no size");
    return [box.left + box.width / 2, box.top + box.height / 2];
  };
  const reaches = (element, hit) => element.contains(hit) || hit?.closest("label")?.control === element;
  const point = async (selector, toClick) => {
    const element = toClick ? usable(selector) : first(selector);
    if (document.getAnimations().some((animation) => animation.effect?.target?.contains(element))) {
      await new Promise(nextFrame);
      const before = String(centre(element));
      await new Promise(nextFrame);
      if (String(centre(element)) !== before) throw { wait: "it is moving", passing: true };
    }
    if (!reaches(element, document.elementFromPoint(...centre(element)))) {
      element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      const hit = document.elementFromPoint(...centre(element));
      if (!reaches(element, hit)) wait(hit ? `it is covered by ${tag(hit)}` : "it is off the screen");
    }
    return centre(element);
  };

  const focus = (element) => {
    element.focus();
    if (!element.contains(document.activeElement)) wait("it does not take the focus");
  };
  const announce = (element) => {
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
  };
  const PICKED = ["color", "date", "datetime-local", "month", "range", "time", "week"];
  const TYPED = ["email", "number", "password", "search", "tel", "text", "textarea", "url"];

  const functions = {
    point,
    pointIfAny: (selector) => point(selector, true).catch((why) => {
      if (why.wait && !why.passing) return null;
      throw why;
    }),
    focus: (selector) => focus(usable(selector)),
    // Whether the text is still to be typed.
    prepareToFill(selector, value) {
      const element = usable(selector);
      if (!element.isContentEditable && ![...PICKED, ...TYPED].includes(element.type)) {
        mistake(`${tag(element)} takes no text`);
      }
      if (element.readOnly) wait("it is read-only");
      focus(element);
      if (PICKED.includes(element.type)) {
        // Frameworks that watch the element's own `value` take a write to it for theirs.
        Reflect.set(HTMLInputElement.prototype, "value", value, element);
        if (element.value !== value) mistake(`${tag(element)} does not take the value "${value}"`);
        announce(element);
        return false;
      }
      if (element.select) element.select();
      else getSelection().selectAllChildren(element);
      return true;
    },
    select(selector, wanted) {
      const element = usable(selector);
      if (element.localName !== "select") mistake(`${tag(element)} is not a <select>`);
      const options = [...element.options].filter((option) => !option.matches(":disabled"));
      const option = options.find(({ value }) => value === wanted) ?? options.find(({ label }) => label === wanted);
      if (!option) wait(`it offers ${JSON.stringify(options.map(({ value }) => value))}, and not "${wanted}"`);
      focus(element);
      // As for a user, choosing what is chosen is no change.
      if (option.selected && element.selectedOptions.length === 1) return;
      element.selectedIndex = option.index;
      announce(element);
    },
    text: (selector) => text(first(selector)),
    texts: (selector) => matches(selector).filter(visible).map(text),
    value: (selector) => property(selector, "value"),
    checked: (selector) => property(selector, "checked"),
    attribute: (selector, name) => first(selector).getAttribute(name),
    enabled: (selector) => enabled(first(selector)),
    visible: (selector) => matches(selector).some(visible),
    present: (selector) => void first(selector),
  };

  const answering = (work) => async (...rest) => {
    try {
      return { found: (await work(...rest)) ?? null };
    } catch (why) {
      if (why instanceof Error) throw why;
      return why;
    }
  };
  const value = Object.fromEntries(Object.entries(functions).map(([name, work]) => [name, answering(work)]));
  Object.defineProperty(globalThis, Symbol.for("chartcheck"), { value });
})();
