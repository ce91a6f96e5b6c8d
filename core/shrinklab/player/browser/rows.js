// One layer's marks as Vega holds them. A frame edits them in place, which spares Vega making them anew.

/** @import { Marks } from "./types.js" */

/** @typedef {Record<string, unknown>} Row */

export class Rows {
  /** @type {Map<string, Row[]>} Vega joins a line's points in the order that it got them, so each line keeps its own. */
  #held = new Map();

  /**
   * @param {any} view A Vega view, which must be run afterwards.
   * @param {string} layer
   * @param {Marks} marks
   */
  update(view, layer, { parts, ...positions }) {
    const changes = view.changeset();
    /** @type {Map<string, number>} */
    const used = new Map();
    let [start, changed] = [0, false];
    for (const [count, style] of parts) {
      const key = "series" in style ? `${style.series} ${style.ink}` : "";
      const [rows, first] = [this.#held.get(key) ?? [], used.get(key) ?? 0];
      this.#held.set(key, rows);
      used.set(key, first + count);
      while (rows.length < first + count) changes.insert((rows[rows.length] = {}));
      for (const [name, given] of Object.entries({ ...style, ...positions })) {
        const offset = name in positions ? start : 0;
        for (let at = 0; at < count; at++) {
          const value = Array.isArray(given) ? given[offset + at] : given;
          changed ||= rows[first + at][name] !== value;
          rows[first + at][name] = value;
        }
      }
      start += count;
    }
    for (const [key, rows] of this.#held) {
      const spare = rows.splice(used.get(key) ?? 0);
      changed ||= spare.length > 0;
      changes.remove(spare);
    }
    // A reflow has Vega read every row again.
    if (changed) view.change(layer, changes.reflow());
  }
}
