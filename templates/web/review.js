// @ts-check
// Comments, edits and decisions. Each form names the digest that it was rendered with.

import { announce, show } from "./live.js";

const SAID_MS = 6000;
const LONGEST_QUOTE = 300;

/** @typedef {{ step?: number, line?: number, quote?: string }} Place */
/** @typedef {{ code: string, message: string, hint: string }} Refusal */
/** @typedef {{ error: Refusal } | { said: string, leaves: string | null, link: string, page: string }} Answer */

/** What the comment being written is about. @type {Place} */
let place = {};
let saidTimer = 0;

/** @param {Node | null | undefined} node @param {"step" | "line"} kind */
function numberAround(node, kind) {
  const element = node instanceof Element ? node : node?.parentElement;
  const number = element?.closest(`[data-${kind}]`)?.getAttribute(`data-${kind}`);
  return number ? Number(number) : undefined;
}

/** The selected stretch of the plan, if there is one. */
function selected() {
  const selection = getSelection();
  const range = selection?.toString().trim() ? selection.getRangeAt(0) : undefined;
  return range?.startContainer.parentElement?.closest("[data-commentable]") ? range : undefined;
}

/** @param {Element} button @returns {Place} */
function placeFor(button) {
  const isOwn = button.closest("[data-commentable]");
  const start = isOwn ? undefined : selected()?.startContainer;
  if (start) {
    const letters = [...String(getSelection()).replace(/\s+/g, " ").trim()];
    const quote = letters.slice(0, LONGEST_QUOTE).join("") + (letters.length > LONGEST_QUOTE ? "…" : "");
    return { step: numberAround(start, "step"), line: numberAround(start, "line"), quote };
  }
  const from = isOwn ? button : document.activeElement;
  const step = numberAround(from, "step");
  return step === undefined ? { line: numberAround(from, "line") } : { step };
}

/** @param {Element} button */
function startComment(button) {
  const dialog = document.getElementById("comment");
  const quote = dialog?.querySelector("blockquote");
  if (!(dialog instanceof HTMLDialogElement) || !quote) return;
  place = placeFor(button);
  const about = place.line
    ? `line ${place.line}`
    : place.step === undefined
      ? "the plan"
      : `step ${place.step}`;
  dialog.querySelector("h2")?.replaceChildren(`Comment on ${about}`);
  quote.textContent = place.quote ?? "";
  quote.hidden = !place.quote;
  dialog.showModal();
}

/** @param {HTMLFormElement} form @returns {Promise<Answer>} */
async function send(form) {
  const { action, digest } = form.dataset;
  const fields = Object.fromEntries(new FormData(form));
  const { quote, ...where } = action === "comment" ? place : {};
  if (quote) fields.text = `> ${quote}\n\n${fields.text}`;
  forgetPassphrase();
  try {
    const body = JSON.stringify({
      action,
      digest,
      ...where,
      ...fields,
      asks_for_change: "asks_for_change" in fields,
    });
    return await (await fetch(location.href, { method: "POST", body })).json();
  } catch {
    return {
      error: { code: "stopped", message: "the server did not answer", hint: "run `git plan web` again" },
    };
  }
}

function forgetPassphrase() {
  const field = document.getElementById("passphrase");
  if (field instanceof HTMLInputElement) field.value = "";
}

/** @param {HTMLFormElement} form @param {Refusal} refusal */
function explain(form, { code, message, hint }) {
  const isStale = code === "stale_digest";
  const words = isStale
    ? "The plan has changed since you opened it, so nothing was recorded. Read what changed first."
    : `${message[0]?.toUpperCase()}${message.slice(1)}; ${hint}.`;
  form.querySelector(".refusal")?.replaceChildren(words);
  /** @type {HTMLElement | null} */ (
    form.querySelector("#passphrase") ?? form.querySelector("textarea")
  )?.focus();
}

/** @param {HTMLFormElement} form */
async function submit(form) {
  const button = form.querySelector("[type=submit]");
  if (!(button instanceof HTMLButtonElement) || button.disabled) return;
  button.disabled = true;
  form.querySelector(".refusal")?.replaceChildren();
  const answer = await send(form);
  button.disabled = false;
  if ("error" in answer) return explain(form, answer.error);
  form.reset();
  form.closest("dialog")?.close();
  getSelection()?.removeAllRanges();
  sessionStorage.removeItem(history.state);
  history.replaceState(null, "", answer.link);
  show(answer.page, answer.leaves);
  document.getElementById("said")?.replaceChildren(answer.said);
  announce("said", true);
  clearTimeout(saidTimer);
  saidTimer = window.setTimeout(() => announce("said", false), SAID_MS);
}

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || !event.target.dataset.action) return;
  event.preventDefault();
  submit(event.target);
});

document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target instanceof HTMLTextAreaElement)
    target.form?.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("[data-comment]");
  if (button) startComment(button);
});

document.addEventListener("selectionchange", () => {
  const [button, box] = [document.getElementById("on-selection"), selected()?.getBoundingClientRect()];
  announce("on-selection", Boolean(box));
  if (!button || !box) return;
  button.style.top = `${scrollY + box.bottom + 6}px`;
  button.style.left = `${Math.max(8, Math.min(box.left, innerWidth - button.offsetWidth - 24))}px`;
});

// Pressing a button must not clear the selection that it is about.
document.addEventListener("mousedown", (event) => {
  if (event.target instanceof Element && event.target.closest("[data-comment]")) event.preventDefault();
});

// A dialog's `close` does not bubble.
document.addEventListener("close", forgetPassphrase, { capture: true });

addEventListener("beforeunload", (event) => {
  const file = document.getElementById("file");
  if (file instanceof HTMLTextAreaElement && file.value !== file.defaultValue) event.preventDefault();
});

/**
 * Keeps an unsaved edit for Back and Reload, together with the digest that it was begun from.
 * The forms turn off the browser's own restoring, which would put old text under the newest digest.
 */
function keepEdit() {
  const file = document.getElementById("file");
  if (!(file instanceof HTMLTextAreaElement)) return;
  if (!history.state) history.replaceState(crypto.randomUUID(), "");

  const kept = JSON.parse(sessionStorage.getItem(history.state) ?? "null");
  if (!kept) return;
  file.value = kept.text;
  file.form?.setAttribute("data-digest", kept.digest);
  announce("unsaved", true);
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLTextAreaElement) || target.id !== "file") return;
  const edit = { digest: target.form?.dataset.digest, text: target.value };
  sessionStorage.setItem(history.state, JSON.stringify(edit));
});

document.addEventListener("replaced", keepEdit);
keepEdit();
