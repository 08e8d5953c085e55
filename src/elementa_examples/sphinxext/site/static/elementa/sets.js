// "New numbers": moving between a problem's sets. The address says which one is shown.
// A wish is the number of a set or, where Python is in the page, the JSON of the reader's own givens.
"use strict";

window.ElementaSets = (() => {
  const control = document.querySelector(".sets");
  if (!control) return { count: 1, fills: () => ({}), onShow: (callback) => callback(1) };

  const { make, button } = ElementaDom;
  const OWN = 0;
  const LAST = 999_999;
  const engine = window.ElementaEngine;
  const scripts = control.dataset.scripts.split(" ").filter(Boolean);
  const count = scripts.length + 1;
  const problem = control.closest("article, body");
  const put = ElementaWorked.within(document.body);
  const status = make("span", { role: "status" });
  const isBuilt = (wish) => typeof wish === "number" && wish <= count;
  const numberOf = (wish) => (typeof wish === "string" ? OWN : wish);
  let shown = null;
  let wanted = null;
  let announce;

  function inAddress() {
    const query = new URLSearchParams(location.search);
    const number = Number(query.get("set"));
    if (engine && query.has("givens")) return query.get("givens");
    return Number.isInteger(number) && number >= 1 && number <= (engine && count > 1 ? LAST : count) ? number : 1;
  }

  function addressOf(wish) {
    const address = new URL(location);
    ["set", "givens"].forEach((name) => address.searchParams.delete(name));
    if (wish !== 1) address.searchParams.set(typeof wish === "string" ? "givens" : "set", wish);
    return address;
  }

  async function fetched(wish) {
    if (!isBuilt(wish)) return engine.work(wish, () => go(wish));
    return wish === 1 ? { patch: {} } : ElementaWorked.load(scripts[wish - 2]).then((patch) => ({ patch }), () => null);
  }

  function label(trouble) {
    const words = typeof shown === "string" ? "Your numbers" : `Set ${shown}${isBuilt(shown) ? ` of ${count}` : ""}`;
    const drawsHere = engine && count > 1 && shown === count;
    status.textContent = trouble + (count > 1 || shown !== 1 ? words : "");
    [next.hidden, further.hidden, back.hidden] = [drawsHere || count === 1, !drawsHere, !engine || (isBuilt(shown) && !drawsHere)];
  }

  /** Show what is wished, and say whether it came. If it does not, the page stays as it was. */
  async function show(wish) {
    wanted = wish;
    const result = await fetched(wish);
    if (wanted !== wish) return false;
    const before = shown;
    shown = wanted = result ? wish : (shown ?? 1);
    if (shown !== (before ?? 1)) put(result.patch);
    if (result) engine?.showing(isBuilt(shown) ? shown : result);
    if (before !== null && shown !== before) document.dispatchEvent(new Event("elementa-new-numbers"));
    if (shown !== before) announce?.(numberOf(shown));
    label(result || !isBuilt(wish) ? "" : `Set ${wish} could not be loaded. `);
    return Boolean(result);
  }

  async function follow() {
    const wish = inAddress();
    if (shown === null && !isBuilt(wish)) await show(1);
    if (!(await show(wish)) && wanted === shown && isBuilt(wish)) history.replaceState(null, "", addressOf(shown));
    problem.classList.remove("awaiting-set");
  }

  async function go(wish) {
    if (!(await show(wish))) return;
    if (inAddress() !== shown) history.pushState(null, "", Object.assign(addressOf(shown), { hash: "" }));
    [next, further, back].find((each) => !each.hidden)?.focus({ preventScroll: true });
    control.scrollIntoView({ block: "nearest" });
  }

  /** Call back with the number of the set, whenever one has been put in the page. */
  function onShow(callback) {
    announce = callback;
    if (shown !== null) callback(numberOf(shown));
  }

  /** What fills the slots of the page's notebook, for the numbers that are shown. */
  function fills() {
    if (!isBuilt(shown)) return engine.fills();
    return shown === 1 ? {} : ElementaWorked.load(control.dataset.fills.split(" ")[shown - 2]);
  }

  // Only `further`, which says its size, leads beyond the built sets.
  const following = () => Math.min(Math.max(1, numberOf(wanted)) + 1, numberOf(shown) > count ? LAST : count);
  const next = button("New numbers", () => go(engine ? following() : (wanted % count) + 1));
  const further = button("", () => go(count + 1));
  const back = button("Back to set 1", () => go(1));
  addEventListener("popstate", () => inAddress() !== wanted && follow());
  control.append(status, next, ...(engine ? [ElementaPython.priced(further, "New numbers"), back] : []));
  control.hidden = false;
  if (!engine && new URLSearchParams(location.search).has("givens")) {
    control.after(make("p", { className: "reply" }, "This copy of the book cannot work the numbers in the address. The page shows its own."));
  }
  // Until its set has come, the page would show another's numbers.
  problem.classList.toggle("awaiting-set", inAddress() !== 1 && isBuilt(inAddress()));
  follow();
  return { OWN, count, go, onShow, fills };
})();
