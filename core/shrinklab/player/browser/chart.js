// One chart and its sentence. Vega builds it once for each layout; after that a frame only swaps its marks.

import { element, write } from "./dom.js";
import { Drag } from "./drag.js";
import { Rows } from "./rows.js";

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

export class Chart {
  #cloud = element("canvas", { class: "cloud" });
  // The role is not the picture's, since that would hide its grips from screen readers.
  #marks = element("div", { class: "drawing", role: "img" });
  #tip = element("div", { class: "tip", hidden: "" });
  #picture = element("div", { class: "picture" }, this.#cloud, this.#marks, this.#tip);
  #sentence = element("figcaption");
  root = element("figure", {}, this.#picture, this.#sentence);
  /** @type {any} A Vega view. */
  #view = null;
  /** @type {Layout | undefined} */
  #layout;
  /** What the view was built for. */
  #built = "";
  /** @type {Map<string, Rows>} The marks that Vega has, by layer. */
  #layers = new Map();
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
    const wanted = name + JSON.stringify(look);
    if (layout && wanted !== this.#built) {
      await this.#build(layout, look, marks);
      this.#built = wanted;
    } else if (layout) {
      if (resized) this.#view.width(this.size[0]).height(this.size[1]);
      for (const [layer, rows] of this.#layers) rows.update(this.#view, layer, marks[layer]);
      await this.#view.runAsync();
    }
    if (layout) this.#drawCloud(marks.dots, layout, look);
    if (layout) this.#drag.show(layout.handles, grips, glide);
    write(this.#sentence, sentence);
  }

  close() {
    this.#view?.finalize();
  }

  /**
   * @param {Layout} layout
   * @param {Look} look
   * @param {Record<string, Marks>} marks
   */
  async #build(layout, { inks, paper, text, grid, font }, marks) {
    this.#picture.style.setProperty("--height", `${layout.spec.height}px`);
    this.#marks.setAttribute("aria-label", `${layout.title} ${layout.alt}`);
    const names = Object.keys(marks).filter((name) => name !== "dots");
    const layers = new Map(names.map((name) => [name, new Rows()]));
    const datasets = Object.fromEntries(Object.keys(marks).map((name) => [name, []]));
    const [width, height] = this.size;
    const params = [{ name: "paper", value: paper }];
    const spec = { ...layout.spec, width, height, params, datasets };
    const words = { labelColor: inks[0], titleColor: inks[0], titleFontWeight: 400 };
    const axis = { ...words, gridColor: grid, domainColor: grid, ticks: false };
    const config = { font, background: "transparent", range: { category: inks }, axis, legend: words };
    const styled = { ...config, style: { heading: { color: text } } };
    // The old picture stays until the new one is whole.
    const place = element("div");
    const tooltip = (/** @type {unknown} */ _, /** @type {MouseEvent} */ event, /** @type {unknown} */ __, said = "") =>
      this.#showTip(event, said);
    const options = {
      config: styled,
      mode: "vega-lite",
      renderer: "canvas",
      actions: false,
      defaultStyle: false,
      tooltip,
    };
    const { view } = await window.vegaEmbed(place, spec, options);
    for (const [name, rows] of layers) rows.update(view, name, marks[name]);
    await view.runAsync();
    this.close();
    this.#layers = layers;
    this.#marks.replaceChildren(place);
    this.#view = view;
    this.#layout = layout;
  }

  /**
   * Vega takes most of a frame's time over a thousand dots, which a plain canvas paints at once.
   * @param {Marks | undefined} dots
   * @param {Layout} layout
   * @param {Look} look
   */
  #drawCloud(dots, { spec: { padding }, zoom }, { inks }) {
    const canvas = this.#cloud;
    const pen = dots && canvas.getContext("2d");
    canvas.toggleAttribute("hidden", !dots);
    if (!pen) return;
    const drawn = /** @type {HTMLCanvasElement} */ (this.#marks.querySelector("canvas"));
    if (canvas.width !== drawn.width || canvas.height !== drawn.height) {
      Object.assign(canvas, { width: drawn.width, height: drawn.height });
    }
    const [across, up, radius] = [this.#view.scale("x"), this.#view.scale("y"), 2 * zoom];
    pen.resetTransform();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(padding.left, padding.top);
    pen.globalAlpha = 0.45;
    let at = 0;
    for (const [count, { ink }] of dots.parts) {
      pen.fillStyle = inks[ink];
      for (const end = at + count; at < end; at++) {
        pen.beginPath();
        pen.arc(across(dots.x[at]), up(dots.y[at]), radius, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }

  /**
   * @param {MouseEvent} event
   * @param {string | null} words
   */
  #showTip(event, words) {
    this.#tip.hidden = !words;
    if (!words) return;
    const box = this.#picture.getBoundingClientRect();
    const across = (event.clientX - box.left) / box.width;
    write(this.#tip, words);
    const place = {
      left: `${100 * across}%`,
      top: `${event.clientY - box.top}px`,
      translate: `${-100 * across}% -140%`,
    };
    Object.assign(this.#tip.style, place);
  }
}
