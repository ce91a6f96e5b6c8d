/**
 * Keeps the user's work in this browser. Python (keeper.py) decides what is stored and where, and checks what comes
 * back. Here the records are only texts under keys.
 *
 * @typedef {Record<string, string | null>} Texts A null deletes its key.
 * @typedef {object} Changes
 * @property {string} session Which session on the server is speaking.
 * @property {number} since The changes lead from this revision...
 * @property {number} upto ...to this one.
 * @property {Texts} tab Changes to what stays with this tab.
 * @property {Texts} browser Changes to what all tabs see.
 * @typedef {object} Orders
 * @property {number} [asking] The session is new and wants all the work. The number differs each time that it asks.
 * @property {string} once Selects the buttons that ignore the second half of a double click.
 * @property {string[]} shared The starts of the keys that open tabs pass on to each other.
 * @property {number} heard The number of the latest message that the session has taken in.
 * @property {{id: string, name: string, text: string} | null} file A file to save.
 * @property {boolean} [forget]
 * @typedef {{data: Changes & Orders & Parts, setTriggerValue: (name: string, value: unknown) => void}} Component
 */

import { watchTyping } from "./typing.js";

/** @import { Parts } from "./typing.js" */

const PREFIX = "shrinklab/";
// Changes whenever the user has their work forgotten, so that even a tab that was asleep then finds out.
const FORGOTTEN = "shrinklab-forgotten";

/**
 * A browser may refuse storage altogether. The work then lasts as long as the page does.
 * @param {"sessionStorage" | "localStorage"} name
 */
function storage(name) {
  try {
    return window[name];
  } catch {
    return null;
  }
}

const homes = { tab: storage("sessionStorage"), browser: storage("localStorage") };
/** What the storage had no room for. @type {Texts} */
const unstored = {};
/** What other tabs have changed, until the session has heard of it. @type {Texts} */
let news = {};
/** @type {Component} */
let latest;
let session = "";
let revision = 0;
let messages = 0;
let savedFile = "";
let leaving = false;

/** @param {Storage | null} home */
function textsIn(home) {
  const ours = Object.entries(home ?? {}).filter(([key]) => key.startsWith(PREFIX));
  return Object.fromEntries(ours.map(([key, text]) => [key.slice(PREFIX.length), String(text)]));
}

/**
 * @param {Storage | null} home
 * @param {Texts} texts
 * @returns {boolean} Whether all were stored.
 */
function store(home, texts) {
  // Old texts go first, to make room, and so that a reload never mixes them with the new ones.
  for (const key of Object.keys(texts)) {
    if (texts[key] === null || home === homes.tab) home?.removeItem(PREFIX + key);
    delete unstored[key];
  }
  for (const [key, text] of Object.entries(texts)) {
    try {
      if (text !== null) /** @type {Storage} */ (home).setItem(PREFIX + key, text);
    } catch {
      unstored[key] = text;
    }
  }
  return Object.keys(texts).every((key) => !(key in unstored));
}

/** @param {Storage | null} home */
function clear(home) {
  for (const key of Object.keys(textsIn(home))) home?.removeItem(PREFIX + key);
}

/** @returns {boolean} Whether the work has been forgotten since this tab last looked. */
function noticeForgetting() {
  const [now, seen] = [homes.browser?.getItem(FORGOTTEN) ?? "", homes.tab?.getItem(FORGOTTEN)];
  const forgotten = typeof seen === "string" && seen !== now;
  if (forgotten) clear(homes.tab);
  try {
    homes.tab?.setItem(FORGOTTEN, now);
  } catch {
    // The storage is full, and the user is told so when their work does not fit.
  }
  return forgotten;
}

/** The address holds priors and answers too, and the page and its session hold the rest. */
function startAfresh() {
  leaving = true;
  // For a live class, whose room could never be steered again, and for typing.js, which must not hold the page back.
  dispatchEvent(new Event("shrinklab-forgotten"));
  location.replace(location.pathname);
}

/**
 * Tells the session how far this tab has got, and the news from other tabs.
 * @param {{all?: true, records?: Texts, full?: true}} message All the work instead, or that the storage is full.
 */
function send(message) {
  const usual = { number: ++messages, session, revision, records: news, all: false, full: false };
  latest.setTriggerValue("message", { ...usual, ...message });
}

addEventListener("storage", ({ key, newValue, storageArea }) => {
  if (storageArea !== homes.browser) return;
  if (key === FORGOTTEN && noticeForgetting()) startAfresh();
  else if (key && latest?.data.shared.some((start) => key.startsWith(PREFIX + start))) {
    news[key.slice(PREFIX.length)] = newValue;
    send({});
  }
});

// When a row is deleted, the next one's button moves under the pointer in time for a double click's second half.
addEventListener(
  "click",
  (event) => {
    if (latest && event.detail > 1 && event.target instanceof Element && event.target.closest(latest.data.once)) {
      event.stopPropagation();
    }
  },
  true,
);

/** @param {Changes} changes */
function take({ since, upto, tab, browser }) {
  if (since > revision) return send({});
  if (upto > revision) {
    revision = upto;
    const stored = [store(homes.tab, tab), store(homes.browser, browser)];
    if (stored.includes(false)) return send({ full: true });
  }
  if (Object.keys(news).length) send({});
}

// The changes that a slider's release makes come by way of the player.
addEventListener("shrinklab-changes", (event) => {
  const changes = /** @type {CustomEvent<Changes>} */ (event).detail;
  if (leaving || changes.session !== session) return;
  if (noticeForgetting()) startAfresh();
  else take(changes);
});

/** @param {{name: string, text: string}} file */
function save({ name, text }) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/**
 * Streamlit calls this whenever the orders change. It may skip some, and any message may be lost with the connection,
 * so each side says how far it has got and the other repeats what is missing.
 * @param {Component} component
 */
export default function keep(component) {
  if (!latest) watchTyping(() => latest.data);
  const { data } = (latest = component);
  if (leaving) return;
  if (data.forget) {
    clear(homes.tab);
    clear(homes.browser);
    homes.browser?.setItem(FORGOTTEN, String(Date.now()));
    return startAfresh();
  }
  // A page that has just loaded has nothing else to forget.
  if (noticeForgetting() && session) return startAfresh();
  if (data.session !== session) [session, revision] = [data.session, 0];
  if (data.asking) {
    return send({ all: true, records: { ...textsIn(homes.browser), ...textsIn(homes.tab), ...unstored } });
  }
  if (data.heard === messages) news = {};
  if (data.file && data.file.id !== savedFile) {
    savedFile = data.file.id;
    save(data.file);
  }
  take(data);
}
