// The player inside a Streamlit page. A release is sent until Python says that it has it, so none is ever lost.

import { fillWindow } from "./fill.js";
import { Player } from "./player.js";
import { routeSource } from "./route.js";
import { keepUnheard, takeUnheard } from "./unheard.js";

/** @import { Delivery, Moves, View } from "./types.js" */

/**
 * @typedef {object} Message What pages/controls/player.py sends on each run.
 * @property {View} view
 * @property {Delivery | null} first
 * @property {object} subject
 * @property {boolean} fillsWindow
 * @property {string} topic Whose scenario this is. Moves are never carried to another's.
 * @property {string} heard The last release that Python has applied.
 * @property {Record<string, string>} faults
 * @property {object | null} kept Changes to the user's work, for pages/session/keeper.js to store.
 */

// In milliseconds. Each copy costs a run, so the waits grow, or they would add to a busy server's queue.
const RESEND_AFTER = 1500;
const LONGEST_WAIT = 6000;
// In pixels, around a player that fills its window.
const PAGE_PADDING = 8;

export class Mounted {
  /** @type {(report: object) => void} */
  #send = () => {};
  #player;
  #route;
  #topic = "";
  #name = Math.random().toString(36).slice(2);
  #count = 0;
  /** @type {{id: string, moves: Moves}[]} */
  #unheard = [];
  #timer = 0;
  #closed = new AbortController();

  /**
   * @param {ParentNode} parent
   * @param {URL} route
   */
  constructor(parent, route) {
    this.#route = route;
    this.#player = new Player(parent, {
      release: (moves) => this.#release(moves),
      // Python then sends the frame itself.
      unreachable: () => this.#unheard.length || this.#player.current || this.#release({}),
    });
    const { signal } = this.#closed;
    // The address may have changed since the last release.
    addEventListener("pagehide", () => this.#keep(), { signal });
    addEventListener("shrinklab-forgotten", () => (this.#unheard = []), { signal });
  }

  /**
   * @param {Message} message
   * @param {(report: object) => void} send
   */
  update({ view, first, subject, fillsWindow, topic, heard, faults, kept }, send) {
    if (kept) dispatchEvent(new CustomEvent("shrinklab-changes", { detail: kept }));
    const isNew = !this.#topic;
    // Every run's message asks, and the first is enough.
    if (fillsWindow && isNew) fillWindow(this.#player.root, () => PAGE_PADDING, 0);
    const waiting = this.#unheard.length;
    const done = topic === this.#topic ? this.#unheard.findIndex(({ id }) => id === heard) + 1 : waiting;
    this.#unheard.splice(0, done);
    this.#topic = topic;
    this.#send = send;
    if (waiting) this.#keep();
    if (waiting && !this.#unheard.length) {
      clearTimeout(this.#timer);
      this.#player.settle(faults);
    }
    this.#player.show(view, routeSource(this.#route, subject), first);
    if (isNew) for (const moves of takeUnheard(topic)) this.#player.resume(moves);
  }

  close() {
    if (this.#unheard.length) keepUnheard(this.#topic, []);
    this.#closed.abort();
    clearTimeout(this.#timer);
    this.#player.close();
  }

  /** @param {Moves} moves */
  #release(moves) {
    this.#unheard.push({ id: `${this.#name} ${++this.#count}`, moves });
    this.#keep();
    this.#report();
  }

  #keep() {
    const releases = this.#unheard.map(({ moves }) => moves);
    keepUnheard(this.#topic, releases);
  }

  #report(wait = this.#player.busy && this.#player.reachable ? LONGEST_WAIT : RESEND_AFTER) {
    this.#send({ topic: this.#topic, releases: this.#unheard, hasRoute: this.#player.reachable });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#report(Math.min(2 * wait, LONGEST_WAIT)), wait);
  }
}
