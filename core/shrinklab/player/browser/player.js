// The player: a view's controls, charts and answer. It knows nothing of Streamlit or of where its frames come from.

import { element } from "./dom.js";
import { Feed } from "./feed.js";
import { Panel } from "./panel.js";
import { Screen } from "./screen.js";

/** @import { Slider } from "./slider.js" */
/** @import { Curve, Delivery, Moves, Source, Values, View } from "./types.js" */

/**
 * @typedef {object} Host Whatever the player stands in.
 * @property {(moves: Moves) => void} release The user has let go, typed or chosen.
 * @property {() => void} [unreachable] The source of frames has failed.
 */

// Milliseconds of quiet before the tracks' curves are fetched, and between tries when the source is busy.
const CURVES_AFTER = 120;
const CURVES_RETRY = 1500;
// A finger cannot hover, so a view that has just opened fetches this many steps to each side of its leading thumbs.
const HEAD_START = 10;
const LEADING_SLIDERS = 2;
// A release that may refit the axes leaves no frame to hand, so this many are fetched for the slider's next steps.
const NEXT_STEPS = 2;
// Milliseconds for which a picture may lag before it is marked, so that a quick view never blinks.
const STALE_AFTER = 300;

export class Player {
  #host;
  #feed;
  #panel;
  #screen;
  /** @type {View | null} */
  #view = null;
  /** @type {Values} Moved, and not yet let go. */
  #held = {};
  /** @type {Moves} Let go, and not yet part of the view. */
  #released = {};
  /** @type {Map<string, string>} By slider, what its curve was drawn for. */
  #curves = new Map();
  /** @type {Slider | undefined} The one that the user last turned to. */
  #inUse;
  #curveTimer = 0;
  #staleTimer = 0;
  #enteredAt = 0;

  /**
   * @param {ParentNode} parent It must also hold player.css.
   * @param {Host} host
   */
  constructor(parent, host) {
    this.#host = host;
    const move = this.#move.bind(this);
    this.#feed = new Feed(
      (frame) => this.#view && this.#screen.show(frame, this.#view),
      () => host.unreachable?.(),
    );
    this.#screen = new Screen(this.#feed.layouts, move, () => this.#mark());
    this.#panel = new Panel({ move, enter: this.#enter.bind(this), approach: this.#approach.bind(this) });
    this.root = element("div", { class: "player", "aria-busy": "true" }, ...this.#screen.parts, this.#panel.root);
    // A grip that kept the focus would take the arrow keys from a presenter's clicker.
    this.root.addEventListener("pointerup", () => {
      if (this.#view?.forClicker) /** @type {HTMLElement | null} */ (this.root.querySelector(".grip:focus"))?.blur();
    });
    parent.append(this.#screen.prose.root, this.root);
  }

  /** Whether frames are coming from the source. */
  get reachable() {
    return this.#feed.reachable;
  }

  /** Whether the source has lately had more to do than it could. */
  get busy() {
    return this.#feed.busy;
  }

  /** Whether the picture is that of the controls' values. */
  get current() {
    return this.#feed.current;
  }

  /**
   * @param {View} view
   * @param {Source} source
   * @param {Delivery | null} first The frame for the view's own values, if it is to hand.
   */
  show(view, source, first) {
    const before = this.#view;
    this.#view = view;
    this.root.dataset.controls = view.controlsAt;
    this.#feed.use(source, view.family);
    if (first) this.#feed.keep(view.values, first);
    const sliders = this.#panel.sliders;
    this.#panel.build(view);
    const opened = sliders !== this.#panel.sliders;
    if (opened) {
      this.#held = {};
      this.#curves.clear();
      this.#inUse = undefined;
    }
    for (const slider of this.#panel.sliders) {
      const [field] = slider.described.fields;
      if (before?.values[field] !== view.values[field]) slider.forgetFault();
    }
    this.#screen.refresh(view);
    this.#follow(!Object.keys(this.#held).length);
    if (opened) this.#fetchHeadStart();
    if (this.#inUse && view.family !== before?.family) {
      this.#feed.lookAhead(view.family, this.#inUse.outward().slice(1, NEXT_STEPS + 1));
    }
  }

  /**
   * Call this before showing a view that has taken in every release so far.
   * @param {Record<string, string>} faults By control, why what was typed has been refused.
   */
  settle(faults) {
    for (const slider of this.#panel.sliders) {
      const { key } = slider.described;
      if (typeof this.#released[key] === "string") slider.answer(faults[key] ?? "");
    }
    this.#released = {};
  }

  /**
   * Does again what the user had done when the page was reloaded.
   * @param {Moves} moves
   */
  resume(moves) {
    this.#enter(moves);
    this.#follow(true);
  }

  close() {
    clearTimeout(this.#staleTimer);
    clearTimeout(this.#curveTimer);
    this.#feed.close();
    this.#screen.close();
    this.#screen.prose.root.remove();
    this.root.remove();
  }

  /** @returns {Values} */
  get #values() {
    const moves = { ...this.#released, ...this.#held };
    const entries = Object.entries(this.#view?.values ?? {});
    return Object.fromEntries(
      entries.map(([field, value]) => [field, typeof moves[field] === "number" ? moves[field] : value]),
    );
  }

  /**
   * @param {Values} change
   * @param {boolean} released
   */
  #move(change, released) {
    Object.assign(this.#held, change);
    const moves = this.#held;
    if (!Object.keys(moves).length) return;
    if (released) {
      this.#held = {};
      Object.assign(this.#released, moves);
    }
    this.#follow(released);
    if (released) this.#host.release(moves);
  }

  /** @param {Moves} moves */
  #enter(moves) {
    Object.assign(this.#released, moves);
    this.#enteredAt = performance.now();
    this.#mark();
    this.#host.release(moves);
  }

  /** @param {boolean} stopped */
  #follow(stopped) {
    if (!this.#view) return;
    const values = this.#values;
    this.#panel.show(values, { ...this.#view.chosen, ...this.#released }, this.#view);
    this.#feed.want(values, stopped);
    this.#mark();
    for (const slider of this.#lackingCurves()) slider.showCurve(undefined);
    this.#fetchCurvesIn(CURVES_AFTER);
  }

  /** Says whether the picture is out of date. Screen readers are told at once, and the eye after a moment. */
  #mark() {
    const unread = Object.values(this.#released).some((move) => typeof move === "string");
    const behind = unread || !this.#feed.current;
    const since = Math.min(this.#feed.behindSince, unread ? this.#enteredAt : Infinity);
    clearTimeout(this.#staleTimer);
    if (!behind) this.root.classList.toggle("stale", false);
    else this.#staleTimer = setTimeout(() => this.root.classList.add("stale"), since + STALE_AFTER - performance.now());
    this.root.setAttribute("aria-busy", `${behind || !this.#screen.settled}`);
  }

  /**
   * All that a slider's frames and curve depend on: everything but its own value.
   * @param {Slider} slider
   */
  #around({ described: { key, fields } }) {
    const others = Object.entries(this.#values).filter(([field]) => !fields.includes(field));
    return JSON.stringify([this.#view?.family, key, others]);
  }

  /** @param {Slider} slider */
  #approach(slider) {
    this.#inUse = slider;
    this.#feed.lookAhead(this.#around(slider) + slider.way, slider.outward());
  }

  #fetchHeadStart() {
    const leading = this.#panel.sliders.slice(0, LEADING_SLIDERS);
    const near = leading.flatMap((slider) => slider.outward().slice(0, 2 * HEAD_START + 1));
    this.#feed.lookAhead(`${this.#view?.family}`, near);
  }

  #lackingCurves() {
    const curved = this.#panel.sliders.filter((slider) => slider.described.hasTrack);
    return curved.filter((slider) => this.#curves.get(slider.described.key) !== this.#around(slider));
  }

  /** @param {number} delay */
  #fetchCurvesIn(delay) {
    clearTimeout(this.#curveTimer);
    this.#curveTimer = setTimeout(async () => {
      const lacking = new Map(
        this.#lackingCurves().map((each) => [each.described.key, { each, around: this.#around(each) }]),
      );
      if (!lacking.size || Object.keys(this.#held).length) return;
      const take = (/** @type {string} */ key, /** @type {Curve} */ curve) => {
        const asked = lacking.get(key);
        if (!asked || asked.around !== this.#around(asked.each)) return;
        this.#curves.set(key, asked.around);
        asked.each.showCurve(curve);
      };
      const finished = await this.#feed.curves([...lacking.keys()], take);
      if (!finished && this.root.isConnected) this.#fetchCurvesIn(this.#feed.busy ? CURVES_RETRY : 2 * CURVES_AFTER);
    }, delay);
  }
}
