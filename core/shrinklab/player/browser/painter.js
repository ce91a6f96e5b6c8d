// Paints a frame's marks as their specification says, with Vega's own brushes but without its dataflow. That takes
// longer than all the rest of a frame, and above all in a first drag, before the browser has compiled it.

/** @import { Marks } from "./types.js" */

/** @typedef {Record<string, any>} Row A mark's data, or the item in pixels and colours that Vega paints for it. */
/** @typedef {{value?: unknown, signal?: string, scale?: string, field?: string}} Channel */

// Pixels beyond a point's edge within which it still shows its tooltip.
const SLACK = 2;

/**
 * Each part's rows in turn. They are all one object, which is filled anew for each.
 * @param {Marks} marks
 * @param {(row: Row, part: number) => void} take
 */
export function eachRow({ parts, ...positions }, take) {
  const ends = Object.keys(positions);
  let start = 0;
  parts.forEach(([count, style], part) => {
    const [row, varying] = [{ ...style }, Object.keys(style).filter((name) => Array.isArray(style[name]))];
    for (let at = 0; at < count; at++) {
      for (const name of ends) row[name] = positions[name][start + at];
      for (const name of varying) row[name] = style[name][at];
      take(row, part);
    }
    start += count;
  });
}

/** @param {Channel} channel */
function sourceOf({ value, signal, scale, field }) {
  return signal ?? (scale ? `scale("${scale}", datum.${field})` : JSON.stringify(value));
}

/** One layer of a specification. */
class Layer {
  /** @type {(row: Row) => Row | false} */
  #itemFor;

  /**
   * @param {any} given The layer in Vega-Lite.
   * @param {any} compiled The same in Vega.
   * @param {Record<string, unknown>} names What its expressions may use, and the typeface.
   */
  constructor(given, compiled, names) {
    const { type, clip, encode } = compiled.marks?.[0] ?? compiled;
    this.name = given.data.name;
    this.type = type;
    this.isClipped = Boolean(clip);
    this.hasTips = "tooltip" in encode.update;
    const channels = Object.entries(encode.update).map(([name, channel]) => `${name}: ${sourceOf(channel)}`);
    // A line has a gap where a position is missing. Any other mark is left out.
    const shown = [given.transform?.[0].filter ?? true, type === "line" || "datum.x !== null && datum.y !== null"];
    // Vega's expressions are JavaScript, and those in charts/drawing/spec.py hold none of the user's text.
    const make = new Function(...Object.keys(names), `return (datum) => ${shown.join(" && ")} && {font, ${channels}}`);
    this.#itemFor = make(...Object.values(names));
  }

  /**
   * @param {Marks} marks
   * @returns {Row[][]} The items of each part.
   */
  items(marks) {
    const found = marks.parts.map(() => /** @type {Row[]} */ ([]));
    eachRow(marks, (row, part) => {
      const item = this.#itemFor(row);
      if (item) found[part].push(item);
    });
    return found;
  }
}

export class Painter {
  /** @type {Layer[]} */
  #layers;
  #view;

  /**
   * @param {any} given A specification in Vega-Lite.
   * @param {any} compiled The same in Vega.
   * @param {any} view Its view, which has been run.
   * @param {string} font
   */
  constructor(given, compiled, view, font) {
    /** @type {Record<string, (value: unknown) => unknown>} */
    const scales = Object.fromEntries(compiled.scales.map((/** @type {any} */ { name }) => [name, view.scale(name)]));
    const scale = (/** @type {string} */ name, /** @type {unknown} */ value) => scales[name](value);
    const isValid = (/** @type {unknown} */ value) => value !== null && value !== undefined;
    const names = { scale, isValid, font, paper: view.signal("paper"), min: Math.min, atan2: Math.atan2, PI: Math.PI };
    this.#view = view;
    this.#layers = given.layer.flatMap((/** @type {any} */ layer, /** @type {number} */ at) =>
      layer.data.name ? new Layer(layer, compiled.marks[at], names) : [],
    );
  }

  /**
   * All but a heat map's cells, whose colours and legend follow from them, and which Vega therefore paints itself.
   * @param {CanvasRenderingContext2D} pen Its origin is the corner of the axes.
   * @param {Record<string, Marks>} marks
   */
  paint(pen, marks) {
    const [width, height] = ["x", "y"].map((axis) => Math.max(...this.#view.scale(axis).range()));
    for (const layer of this.#layers) {
      if (layer.type === "rect" || !marks[layer.name].parts.length) continue;
      pen.save();
      if (layer.isClipped) {
        pen.beginPath();
        pen.rect(0, 0, width, height);
        pen.clip();
      }
      // The bundle exports nothing but `vegaEmbed`, so a view's renderer is the only way to the brushes.
      for (const items of layer.items(marks[layer.name]))
        this.#view._renderer.draw(pen, { marktype: layer.type, items });
      pen.restore();
    }
  }

  /**
   * @param {Record<string, Marks>} marks
   * @param {number} across In pixels from the corner of the axes.
   * @param {number} down
   * @returns {string} The words of the topmost mark there that has any.
   */
  tipAt(marks, across, down) {
    const items = this.#layers.flatMap((layer) =>
      layer.hasTips && marks[layer.name] ? layer.items(marks[layer.name]).flat() : [],
    );
    const isUnder = (/** @type {Row} */ { x, y, x2, y2, size }) =>
      size
        ? Math.hypot(across - x, down - y) <= Math.sqrt(size) / 2 + SLACK
        : (across - x) * (across - x2) <= 0 && (down - y) * (down - y2) <= 0;
    return items.findLast((item) => item.tooltip && isUnder(item))?.tooltip ?? "";
  }
}
