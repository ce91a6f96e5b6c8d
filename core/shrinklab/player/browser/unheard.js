// Releases that the server has yet to hear of, because it is busy or out of reach. They outlast a reload.

/** @import { Moves } from "./types.js" */

// Among the tab's other work, so that "Forget my work" clears it too. docs/kept-work.md has the format.
const UNHEARD = "shrinklab/1/unheard";

/**
 * @param {string} topic
 * @param {Moves[]} releases With none, nothing is left stored.
 */
export function keepUnheard(topic, releases) {
  try {
    if (releases.length) sessionStorage.setItem(UNHEARD, JSON.stringify({ address: location.href, topic, releases }));
    else sessionStorage.removeItem(UNHEARD);
  } catch {
    // The storage is full or turned off, and the page says so.
  }
}

/**
 * What was left unheard on the page that has now been loaded again. Any other link must show exactly its own view.
 * @param {string} topic
 * @returns {Moves[]}
 */
export function takeUnheard(topic) {
  try {
    const left = JSON.parse(sessionStorage.getItem(UNHEARD) ?? "{}");
    sessionStorage.removeItem(UNHEARD);
    const isSamePage = left.address === performance.getEntriesByType("navigation")[0]?.name && left.topic === topic;
    return isSamePage ? left.releases.map((/** @type {Moves} */ moves) => ({ ...moves })) : [];
  } catch {
    return [];
  }
}
