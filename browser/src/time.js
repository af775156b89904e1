// Lets the page settle, and gives it a virtual clock. It answers as `elements.js` does.
//
// The browser's own virtual time is not used, because pausing it also stops loading and rendering.
(() => {
  if (window !== top) return;
  const api = globalThis[Symbol.for("chartcheck")];
  const EPOCH = Date.UTC(2030, 0, 1);
  // A page that is always animating never runs out of frames.
  const FRAMES = 2;
  // Timers that start each other at once are let through this deep, and then take 4 ms as in a browser.
  const DEPTH = 100;
  // Milliseconds of real time, after which `advance` reports how far it has come.
  const STINT = 100;
  const real = { setTimeout: setTimeout.bind(window), frame: requestAnimationFrame.bind(window), now: Date.now };
  const wrap = (owner, name, apply) => { owner[name] &&= new Proxy(owner[name], { apply }); };

  // Lets the promises and tasks that are already queued run.
  const channel = new MessageChannel();
  const turns = [];
  channel.port1.onmessage = () => turns.shift()();
  const turn = () => new Promise((resolve) => { turns.push(resolve); channel.port2.postMessage(0); });

  let requests = 0;
  let reading = 0;
  const counted = (...call) => (requests++, Reflect.apply(...call));
  wrap(window, "fetch", counted);
  wrap(XMLHttpRequest.prototype, "send", counted);
  for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    wrap(Response.prototype, name, (...call) => {
      const body = Reflect.apply(...call);
      reading++;
      return body.finally(() => reading--);
    });
  }
  let leaving = false;
  window.navigation?.addEventListener("navigate", () => { leaving = true; });

  // The virtual time, if there is any.
  let now;
  const frames = new Set();
  wrap(window, "requestAnimationFrame", (_, __, [callback]) => {
    const id = real.frame((time) => { frames.delete(id); callback(now === undefined ? time : performance.now()); });
    frames.add(id);
    return id;
  });
  wrap(window, "cancelAnimationFrame", (cancel, _, [id]) => { frames.delete(id); cancel(id); });

  const timers = new Map();
  let ids = 0;
  let depth = 0;
  const schedule = (repeats) => (callback, delay, ...rest) => {
    const wanted = Math.max(delay | 0, repeats ? 1 : 0);
    const wait = depth < DEPTH ? wanted : Math.max(wanted, 4);
    const run = typeof callback === "function" ? () => callback.apply(window, rest) : () => (0, eval)(String(callback));
    timers.set(++ids, { run, due: now + wait, every: repeats && wait, depth: wait ? 0 : depth + 1 });
    return ids;
  };
  // Fires the first timer that is due by `limit`, and says whether there was one.
  const fire = async (limit) => {
    let id, timer;
    for (const entry of timers) if (entry[1].due <= limit && !(timer?.due <= entry[1].due)) [id, timer] = entry;
    if (!timer) return false;
    now = Math.max(now, timer.due);
    if (timer.every) timer.due += timer.every;
    else timers.delete(id);
    depth = timer.depth;
    try {
      timer.run();
    } catch (error) {
      reportError(error);
    }
    await turn();
    depth = 0;
    return true;
  };

  // Stops the clock at this many milliseconds into the run.
  api.stop = (start) => {
    now = start;
    const date = () => EPOCH + Math.floor(now);
    const clear = (id) => void timers.delete(Number(id));
    const timeout = schedule(false);
    Object.assign(window, {
      setTimeout: timeout,
      setInterval: schedule(true),
      clearTimeout: clear,
      clearInterval: clear,
      requestIdleCallback: (callback) => timeout(callback, 0, { didTimeout: false, timeRemaining: () => 50 }),
      cancelIdleCallback: clear,
    });
    performance.now = () => now - start;
    AbortSignal.timeout = (delay) => {
      const controller = new AbortController();
      timeout(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
      return controller.signal;
    };
    Date.now = date;
    window.Date = Date.prototype.constructor = new Proxy(Date, {
      apply: (Real) => String(new Real(date())),
      construct: (Real, rest, target) => Reflect.construct(Real, rest.length ? rest : [date()], target),
    });
  };

  // Finds nothing once the clock is at `goal`, and otherwise the time at which it has paused.
  api.advance = async (goal) => {
    const [before, began] = [requests, real.now()];
    leaving = false;
    while (await fire(goal)) {
      if (requests !== before || leaving || real.now() - began > STINT) return { found: now };
    }
    now = goal;
    return { found: null };
  };

  api.settle = async () => {
    if (document.readyState !== "complete") return { wait: "the page is still loading" };
    for (let frame = 0; ; frame++) {
      await (now === undefined ? new Promise((resolve) => real.setTimeout(resolve)) : turn());
      while (await fire(now));
      // An unhandled rejection is reported by a task of its own.
      await turn();
      if (!frames.size || frame === FRAMES) break;
      await new Promise(real.frame);
    }
    return reading ? { wait: "the page is still reading a response" } : { found: null };
  };
})();
