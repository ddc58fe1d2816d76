// @ts-check
// Keeps a served page up to date, without ever changing the text that someone is deciding on.

const POLL_MS = 1000;

let stamp = document.querySelector("main")?.dataset.stamp ?? "";
let turns = 0;

/** @param {string} id @param {boolean} shown */
export function announce(id, shown) {
  document.getElementById(id)?.toggleAttribute("hidden", !shown);
}

/** Which revision's text a reviewer's page shows, if any. @param {HTMLElement} main */
const revisionOn = (main) => /** @type {HTMLElement | null} */ (main.querySelector("[data-shows]"))?.dataset;

/** Links to the difference if `fresh` is a later revision of the same plan, or else to the session's plan.
 * @param {DOMStringMap} old @param {DOMStringMap | undefined} fresh
 */
function offerNewer(old, fresh) {
  const isLater = fresh?.plan === old.plan && Number(fresh?.revision) > Number(old.revision);
  document.querySelector("#outdated a")?.setAttribute("href", (isLater ? old.changes : old.latest) ?? "");
  announce("outdated", true);
}

/**
 * Shows `html` in place of this page. A revision on screen is replaced only by itself, or by the one
 * that the reader's own action left, whose digest is `expected`. Any other is offered as a link.
 * @param {string} html @param {string | null} [expected]
 */
export function show(html, expected) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const old = document.querySelector("main");
  const fresh = page.querySelector("main");
  if (!old || !fresh) return;
  turns += 1;
  stamp = fresh.dataset.stamp ?? "";

  const reading = revisionOn(old);
  const arrived = revisionOn(fresh);
  const isExpected = Boolean(expected) && arrived?.shows === expected;
  if (!isExpected && reading && arrived?.shows !== reading.shows) return offerNewer(reading, arrived);
  if (!isExpected && old.querySelector(".editor:not([hidden])")) return;

  const restore = remember(old);
  old.replaceChildren(...fresh.childNodes);
  document.title = page.title;
  announce("outdated", false);
  restore();
  document.dispatchEvent(new Event("replaced"));
}

/**
 * Notes what the reader has typed, scrolled to and focused, and returns a function that puts it back.
 * @param {HTMLElement} main
 */
function remember(main) {
  const fields = () =>
    /** @type {HTMLInputElement[]} */ ([...main.querySelectorAll("textarea, [type=search]")]);
  const edited = fields().filter((field) => field.value !== field.defaultValue);
  const typed = new Map(edited.map((field) => [field.id, field.value]));
  const { scrollLeft = 0, scrollTop = 0 } = main.querySelector(".graph") ?? {};
  // Steps out of sight are not laid out, so new ones would start at a guessed height and move the text.
  const anchor = [...main.querySelectorAll(".step[id], .line")].find(
    (one) => one.getBoundingClientRect().bottom > 0,
  );
  const top = anchor?.getBoundingClientRect().top ?? 0;
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  const name = ["id", "href", "aria-label", "data-key"].find((name) => focused?.hasAttribute(name));
  const selector = name && `[${name}="${CSS.escape(focused?.getAttribute(name) ?? "")}"]`;
  return () => {
    for (const field of fields()) field.value = typed.get(field.id) ?? field.value;
    main.querySelector(".graph")?.scrollTo(scrollLeft, scrollTop);
    const same = anchor && scrollY > 0 && document.getElementById(anchor.id);
    if (same) scrollBy(0, same.getBoundingClientRect().top - top);
    const again = selector && main.querySelector(selector);
    if (again instanceof HTMLElement) again.focus({ preventScroll: true });
  };
}

const isBusy = () => document.querySelector("main dialog[open]") || getSelection()?.isCollapsed === false;

async function poll() {
  const turn = turns;
  try {
    const response = await fetch(location.href, { headers: { "If-None-Match": stamp } });
    const html = await response.text();
    announce("stopped", response.status === 403);
    // An action that was answered meanwhile brought a newer page than this one.
    if (response.status !== 304 && turn === turns && !isBusy()) show(html);
  } catch {
    announce("stopped", true);
  }
}

async function keepUp() {
  if (!document.hidden) await poll();
  setTimeout(keepUp, POLL_MS);
}

setTimeout(keepUp, POLL_MS);
