// Dragging on a chart, by mouse, finger or keys. Python says what can be dragged, and this only reports positions.

import { element, nearest } from "./dom.js";

/** @import { Glide, Grip, Handle, Values } from "./types.js" */

/** @typedef {"x" | "y"} Along */
/** @typedef {{pixel: (axis: Along, position: number) => number, position: (axis: Along, pixel: number) => number, ends: (axis: Along) => number[]}} Scales */
/** @typedef {{grip: Grip, root: HTMLElement, ahead?: number, timer?: number, placed?: string}} Knob `ahead` is where the hand has put it, until a frame agrees. */

/** @type {Record<string, number>} */
const KEY_STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -1e9, End: 1e9 };
// In milliseconds: how long a released grip waits for its frame, how long a glide takes, and the pause that ends
// a run of key presses.
const PATIENCE = 1500;
const GLIDE = 1100;
const BETWEEN_KEYS = 600;

export class Drag {
  root = element("div", { class: "grips" });
  /** @type {Map<string, Knob>} By field. */
  #knobs = new Map();
  /** @type {Handle[]} */
  #handles = [];
  /** @type {Knob | "handles" | null} */
  #held = null;
  /** Pixels from the pointer to the held grip's centre, so that taking hold of a grip does not move it. */
  #offset = 0;
  #glided = "";
  #surface;
  #scales;
  #move;

  /**
   * @param {HTMLElement} surface The chart's picture, which must come to hold `root`.
   * @param {Scales} scales Between positions on the axes and pixels of the surface.
   * @param {(change: Values, released: boolean) => void} move
   */
  constructor(surface, scales, move) {
    this.#surface = surface;
    this.#scales = scales;
    this.#move = move;
    surface.onpointerdown = (event) => this.#press(event);
    surface.onpointermove = (event) => {
      const sideways = Math.abs(event.movementX) > Math.abs(event.movementY);
      if (event.pointerType !== "touch" || sideways || this.#knobUnder(event)?.grip.is_marker) this.#point(event);
    };
    surface.onpointerup = (event) => {
      this.#point(event);
      this.#letGo();
    };
    surface.onpointercancel = () => this.#letGo();
  }

  /**
   * Call this after each frame has been drawn.
   * @param {Handle[]} handles
   * @param {Grip[]} grips
   * @param {Glide | undefined} glide
   */
  show(handles, grips, glide) {
    this.#handles = handles;
    const marker = grips.find((grip) => grip.is_marker);
    this.#surface.dataset.handles = marker?.axis ?? handles.map((handle) => handle.axis).join("");
    for (const [field, { root }] of this.#knobs) {
      if (!grips.some((grip) => grip.field === field) && this.#knobs.delete(field)) root.remove();
    }
    for (const grip of grips) {
      const knob = Object.assign(this.#knobs.get(grip.field) ?? this.#add(grip), { grip });
      if (knob !== this.#held && Math.abs((knob.ahead ?? NaN) - grip[grip.axis]) < grip.step / 2) delete knob.ahead;
      this.#place(knob);
    }
    if (glide && `${glide.start}` !== this.#glided) this.#glide(glide);
    this.#glided = `${glide?.start}`;
  }

  /** @param {Grip} grip */
  #add(grip) {
    const root = element("div", { role: "slider", tabindex: "0" });
    /** @type {Knob} */
    const knob = { grip, root };
    root.onkeydown = (event) => {
      if (!(event.key in KEY_STEPS)) return;
      event.preventDefault();
      event.stopPropagation();
      const { axis, step } = knob.grip;
      this.#put(knob, (knob.ahead ?? knob.grip[axis]) + step * KEY_STEPS[event.key] * (event.shiftKey ? 10 : 1));
    };
    const release = () => this.#held || this.#release(knob);
    root.onblur = release;
    root.onkeyup = () => {
      // A run of key presses on the data is one edit, with the axes still and one step to undo.
      clearTimeout(knob.timer);
      if (knob.grip.is_marker) release();
      else knob.timer = setTimeout(release, BETWEEN_KEYS);
    };
    this.#knobs.set(grip.field, knob);
    this.root.append(root);
    return knob;
  }

  /** @param {Knob} knob */
  #place(knob) {
    const { grip, root, ahead } = knob;
    const spot = { ...grip, [grip.axis]: ahead ?? grip[grip.axis] };
    const pixels = this.#pixels([spot.x, spot.y]);
    // Most frames leave the grips as they are, and writing to the page again would have it restyled.
    const placed = JSON.stringify([grip, pixels]);
    if (placed === knob.placed) return;
    knob.placed = placed;
    Object.assign(root.style, pixels);
    root.className = grip.is_marker ? "grip marker" : `grip ${grip.shape}`;
    const [low, high] = this.#scales.ends(grip.axis);
    const orientation = grip.axis === "x" ? "horizontal" : "vertical";
    const said = { label: grip.name, valuetext: grip.text, valuenow: grip[grip.axis], valuemin: low, valuemax: high };
    for (const [name, value] of Object.entries({ ...said, orientation })) root.setAttribute(`aria-${name}`, `${value}`);
  }

  /** @param {number[]} spot */
  #pixels([x, y]) {
    return { left: `${this.#scales.pixel("x", x)}px`, top: `${this.#scales.pixel("y", y)}px` };
  }

  /** @param {Glide} glide */
  #glide({ start, end }) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const ghost = element("div", { class: "grip marker gliding" });
    const [from, to] = [this.#pixels(start), this.#pixels(end)];
    const stages = [from, { ...from, offset: 0.15 }, { ...to, opacity: 1, offset: 0.85 }, { ...to, opacity: 0 }];
    this.root.append(ghost);
    ghost.animate(stages, { duration: GLIDE, easing: "ease-in-out" }).onfinish = () => ghost.remove();
  }

  /** @param {PointerEvent} event */
  #knobUnder({ target }) {
    return [...this.#knobs.values()].find(({ root }) => root === target);
  }

  /** @param {PointerEvent} event */
  #pixelsOf({ clientX, clientY }) {
    const box = this.#surface.getBoundingClientRect();
    return { x: clientX - box.left, y: clientY - box.top };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0) return;
    const pointer = this.#pixelsOf(event);
    const knobs = [...this.#knobs.values()];
    if (this.#knobUnder(event)) {
      // Grips are larger than their marks and may overlap, so the nearest wins and not the topmost.
      const gaps = knobs.map(({ root }) => ({ x: root.offsetLeft - pointer.x, y: root.offsetTop - pointer.y }));
      const at = nearest(
        gaps.map(({ x, y }) => Math.hypot(x, y)),
        0,
      );
      [this.#held, this.#offset] = [knobs[at], gaps[at][knobs[at].grip.axis]];
    } else {
      this.#held = knobs.find(({ grip }) => grip.is_marker) ?? (this.#handles.length ? "handles" : null);
      this.#offset = 0;
      // A finger may be about to scroll the page, so it counts only once it moves sideways or lifts.
      if (event.pointerType !== "touch") this.#point(event);
    }
    if (this.#held && event.pointerType !== "touch") this.#surface.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #point(event) {
    if (!this.#held) return;
    const pixels = this.#pixelsOf(event);
    const at = (/** @type {Along} */ axis) => this.#scales.position(axis, pixels[axis] + this.#offset);
    if (this.#held === "handles") {
      const chosen = this.#handles.map((each) => [each.field, each.values[nearest(each.positions, at(each.axis))]]);
      this.#move(Object.fromEntries(chosen), false);
      return;
    }
    const { grip, ahead } = this.#held;
    // A mere click on a grip must not round the value that it stands for.
    if (Math.abs(at(grip.axis) - (ahead ?? grip[grip.axis])) >= grip.step / 2) this.#put(this.#held, at(grip.axis));
  }

  /**
   * Moves a grip to the step nearest to a position, within the axis.
   * @param {Knob} knob
   * @param {number} position
   */
  #put(knob, position) {
    const { field, axis, step } = knob.grip;
    const [low, high] = this.#scales.ends(axis).map((end) => end / step);
    const steps = Math.min(Math.max(Math.round(position / step), Math.ceil(low)), Math.floor(high));
    clearTimeout(knob.timer);
    knob.ahead = Number((steps * step).toPrecision(14));
    this.#place(knob);
    this.#move({ [field]: knob.ahead }, false);
  }

  #letGo() {
    const held = this.#held;
    this.#held = null;
    if (held === "handles") this.#move({}, true);
    else if (held) this.#release(held);
    // Otherwise a presenter's clicker, which sends arrow keys, would go on to edit the data.
    if (held) for (const { grip, root } of this.#knobs.values()) if (!grip.is_marker) root.blur();
  }

  /** @param {Knob} knob */
  #release(knob) {
    this.#move({}, true);
    clearTimeout(knob.timer);
    // Python may have refused the position, and then no frame will ever agree with it.
    knob.timer = setTimeout(() => {
      delete knob.ahead;
      if (knob.root.isConnected) this.#place(knob);
    }, PATIENCE);
  }
}
