// One chart and its sentence. Vega draws its axes once for each layout, and each frame's marks are painted over those.

import { element, write } from "./dom.js";
import { Drag } from "./drag.js";
import { eachRow, Painter } from "./painter.js";

/** @import { Along, Scales } from "./drag.js" */
/** @import { ChartFrame, Layout, Marks, Values } from "./types.js" */

/** @typedef {{inks: string[], paper: string, text: string, grid: string, font: string}} Look */

// In the order of `INKS` in charts/drawing/figure.py.
const INKS = ["data", "prior", "posterior", "pinned", "green", "red", "yellow"];

/**
 * The theme, as the style sheet has it just now.
 * @param {HTMLElement} place
 * @returns {Look}
 */
export function lookOf(place) {
  const style = getComputedStyle(place);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  const inks = INKS.map(colour);
  return { inks, paper: colour("paper"), text: colour("text"), grid: colour("grid"), font: style.fontFamily };
}

/**
 * For values from JSON. It stops at the first difference, which in a drag comes at once.
 * @param {any} one
 * @param {any} other
 * @returns {boolean}
 */
function areEqual(one, other) {
  if (one === other) return true;
  if (!(one instanceof Object && other instanceof Object)) return false;
  const keys = Object.keys(one);
  return keys.length === Object.keys(other).length && keys.every((key) => areEqual(one[key], other[key]));
}

export class Chart {
  // The role is not the picture's, since that would hide its grips from screen readers.
  #canvas = element("canvas", { class: "marks", role: "img" });
  #tip = element("div", { class: "tip", hidden: "" });
  #picture = element("div", { class: "picture" }, this.#canvas, this.#tip);
  #sentence = element("figcaption");
  root = element("figure", {}, this.#picture, this.#sentence);
  /** @type {any} A Vega view. */
  #view = null;
  /** @type {Layout | undefined} */
  #layout;
  /** What the view was built for. */
  #built = "";
  /** @type {Painter | null} */
  #painter = null;
  /** @type {HTMLCanvasElement | null} What Vega has drawn. */
  #backdrop = null;
  /** @type {Record<string, Marks>} Those on show. */
  #marks = {};
  #drag;

  /** @param {(change: Values, released: boolean) => void} move Called as anything on the chart is dragged. */
  constructor(move) {
    const margin = (/** @type {Along} */ axis) => this.#layout?.spec.padding[axis === "x" ? "left" : "top"];
    /** @type {Scales} */
    const scales = {
      pixel: (axis, position) => margin(axis) + this.#view.scale(axis)(position),
      position: (axis, pixel) => this.#view.scale(axis).invert(pixel - margin(axis)),
      ends: (axis) => this.#view.scale(axis).domain(),
    };
    this.#drag = new Drag(this.#picture, scales, move);
    this.#picture.append(this.#drag.root);
    for (const kind of /** @type {const} */ (["pointermove", "pointerdown"])) {
      this.#picture.addEventListener(kind, (event) => this.#showTip(event));
    }
    this.#picture.onpointerleave = () => (this.#tip.hidden = true);
  }

  /** The size that the page gives the picture. */
  get size() {
    return [this.#picture.clientWidth, this.#picture.clientHeight];
  }

  /**
   * Must not be called again until it has finished.
   * @param {ChartFrame} frame
   * @param {Layout | undefined} layout Missing if the chart has only a reason why it cannot be drawn.
   * @param {Look} look
   * @param {boolean} resized
   */
  async draw({ sentence, marks = {}, layout: name, grips = [], glide }, layout, look, resized) {
    this.root.classList.toggle("undrawn", !layout);
    if (layout) {
      const wanted = JSON.stringify([name, look, devicePixelRatio]);
      if (wanted !== this.#built) await this.#build(layout, look);
      const afresh = resized || wanted !== this.#built;
      if (afresh || !areEqual(marks.cells, this.#marks.cells)) await this.#drawBackdrop(marks.cells);
      const changed = afresh || !areEqual(marks, this.#marks);
      [this.#built, this.#marks] = [wanted, marks];
      if (changed) this.#paint(layout);
      this.#drag.show(layout.handles, grips, glide);
    }
    write(this.#sentence, sentence);
  }

  close() {
    this.#view?.finalize();
  }

  /**
   * @param {Layout} layout
   * @param {Look} look
   */
  async #build(layout, { inks, paper, text, grid, font }) {
    this.#picture.style.setProperty("--height", `${layout.spec.height}px`);
    this.#canvas.setAttribute("aria-label", `${layout.title} ${layout.alt}`);
    const [width, height] = this.size;
    const spec = { ...layout.spec, width, height, params: [{ name: "paper", value: paper }] };
    const words = { labelColor: inks[0], titleColor: inks[0], titleFontWeight: 400 };
    const axis = { ...words, gridColor: grid, domainColor: grid, ticks: false };
    const config = { font, background: "transparent", range: { category: inks }, axis, legend: words };
    const styled = { ...config, style: { heading: { color: text } } };
    const options = {
      config: styled,
      mode: "vega-lite",
      renderer: "canvas",
      actions: false,
      defaultStyle: false,
      tooltip: false,
    };
    // Words on a canvas are not drawn again when their typeface arrives.
    await document.fonts.ready;
    const place = element("div");
    const { view, vgSpec } = await window.vegaEmbed(place, spec, options);
    this.close();
    this.#painter = new Painter(spec, vgSpec, view, font);
    this.#backdrop = place.querySelector("canvas");
    [this.#view, this.#layout, this.#marks] = [view, layout, {}];
  }

  /** @param {Marks | undefined} cells */
  async #drawBackdrop(cells) {
    const [width, height] = this.size;
    if (cells) {
      /** @type {object[]} */
      const rows = [];
      eachRow(cells, (row) => rows.push({ ...row }));
      this.#view.data("cells", rows);
    }
    await this.#view.width(width).height(height).runAsync();
  }

  /** @param {Layout} layout */
  #paint({ spec: { padding } }) {
    const [canvas, pen] = [this.#canvas, this.#canvas.getContext("2d")];
    if (!pen || !this.#backdrop?.width || !this.#backdrop.height) return;
    const { width, height } = this.#backdrop;
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.style, { width: `${width / devicePixelRatio}px`, height: `${height / devicePixelRatio}px` });
    }
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.drawImage(this.#backdrop, 0, 0);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(padding.left, padding.top);
    this.#painter?.paint(pen, this.#marks);
  }

  /** @param {PointerEvent} event */
  #showTip(event) {
    const [box, padding] = [this.#picture.getBoundingClientRect(), this.#layout?.spec.padding];
    const [left, top] = [event.clientX - box.left, event.clientY - box.top];
    const words = this.#painter?.tipAt(this.#marks, left - padding.left, top - padding.top);
    this.#tip.hidden = !words;
    if (!words) return;
    const across = left / box.width;
    write(this.#tip, words);
    const place = {
      left: `${100 * across}%`,
      top: `${top}px`,
      translate: `${-100 * across}% -140%`,
    };
    Object.assign(this.#tip.style, place);
  }
}
