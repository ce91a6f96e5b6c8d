// Gets the frame for wherever the thumb is: from those already here, or else with one request at a time.

/** @import { Curve, Delivery, Frame, Layout, Need, Order, Source, Values } from "./types.js" */

const MOST_BYTES = 16e6;
const MOST_LAYOUTS = 200;
const LONGEST_TRAIL = 200;
// A frame that is among the next few to come from the work ahead is not asked for singly.
const SOON = 3;
// In milliseconds: how long a thumb rests before it has stopped, and how long to leave a busy or silent server alone.
const RESTING = 90;
const WHEN_BUSY = 600;
const WHEN_SILENT = 2000;
// Each refusal on end doubles the wait before more work ahead, up to this. A whole class's tries would slow the server.
const LONGEST_BUSY = 10_000;

export class Feed {
  /** @type {Map<string, Layout>} */
  layouts = new Map();
  /** False from a failed request until one succeeds. */
  reachable = true;
  /** @type {Map<string, {frame: Frame, size: number}>} */
  #frames = new Map();
  #bytes = 0;
  /** @type {Source | null} */
  #source = null;
  #family = "";
  /** @type {Values} */
  #wanted = {};
  #stopped = true;
  #shown = "";
  /** @type {{key: string, since: number}[]} Where the thumb has been since it left the frame on show, in order. */
  #trail = [];
  /** @type {{key: string, since: number, stop: AbortController} | null} */
  #asking = null;
  /** @type {{name: string, due: string[], stop: AbortController} | null} `due` has the keys of its frames to come. */
  #ahead = null;
  /** The name of work ahead that the source found too slow to do. */
  #declined = "";
  /** When the source may next be asked for these needs. */
  #busyUntil = { passing: 0, ahead: 0 };
  #refusals = 0;
  #timer = 0;
  #show;
  #failed;

  /**
   * @param {(frame: Frame) => void} show
   * @param {() => void} failed Called when the source cannot be reached.
   */
  constructor(show, failed) {
    this.#show = show;
    this.#failed = failed;
  }

  /** Whether the frame on show is the one that is wanted. */
  get current() {
    return this.#shown === this.#key(this.#wanted);
  }

  /** When the thumb left the frame on show, by `performance.now`. */
  get behindSince() {
    return this.#trail[0]?.since ?? Infinity;
  }

  /** Whether work ahead of the thumb would be in vain just now. */
  get busy() {
    return this.#refuses("ahead");
  }

  /**
   * @param {Source} source
   * @param {string} family
   */
  use(source, family) {
    if (family !== this.#family) this.close();
    this.#source = source;
    this.#family = family;
  }

  /**
   * Takes in a frame that came by another way.
   * @param {Values} values
   * @param {Delivery} delivery
   */
  keep(values, { frame, layouts = {}, size = 0 }) {
    for (const [name, layout] of Object.entries(layouts)) this.layouts.set(name, layout);
    const key = this.#key(values);
    if (!frame || this.#frames.has(key)) return;
    this.#frames.set(key, { frame, size });
    this.#bytes += size;
    for (const [oldest, kept] of this.#frames) {
      if (this.#bytes <= MOST_BYTES || oldest === key) break;
      this.#frames.delete(oldest);
      this.#bytes -= kept.size;
    }
  }

  /**
   * @param {Values} values
   * @param {boolean} stopped Whether the thumb has been let go.
   */
  want(values, stopped) {
    this.#wanted = values;
    this.#stopped = stopped;
    this.#later(RESTING);
    const key = this.#key(values);
    if (key !== this.#trail.at(-1)?.key) this.#trail.push({ key, since: performance.now() });
    if (this.#trail.length > LONGEST_TRAIL) this.#trail.splice(1, 1);
    // A slow view should not finish a picture that the thumb has left before it starts on the one that matters.
    const asking = this.#asking;
    if (stopped && asking && asking.key !== key && performance.now() - asking.since > 2 * RESTING) {
      asking.stop.abort();
    }
    this.#advance();
  }

  /**
   * Fetches frames that the thumb may soon need, in the order given, in place of any earlier such work.
   * @param {string} name The same name means the same work, which then just carries on.
   * @param {Values[]} changes
   */
  lookAhead(name, changes) {
    if (name === this.#ahead?.name || name === this.#declined || this.busy) return;
    const values = this.#wanted;
    const missing = changes.filter((change) => !this.#frames.has(this.#key({ ...values, ...change })));
    if (!missing.length) return;
    const due = missing.map((change) => this.#key({ ...values, ...change }));
    const work = this.#workAhead(name, due, { values, need: "ahead", changes: missing, tracks: [] }, (delivery) => {
      if (delivery.at !== undefined) this.keep({ ...values, ...missing[delivery.at] }, delivery);
      due.shift();
      this.#advance();
    });
    void work.then((finished) => {
      if (finished && due.length === missing.length) this.#declined = name;
      this.#advance();
    });
  }

  /**
   * Fetches curves, unless there is more pressing work.
   * @param {string[]} tracks
   * @param {(track: string, curve: Curve) => void} take
   * @returns {Promise<boolean>} Whether the source gave all that it ever will.
   */
  async curves(tracks, take) {
    if (this.#ahead || this.busy || !this.current) return false;
    const values = this.#wanted;
    return this.#workAhead("", [], { values, need: "ahead", changes: [], tracks }, ({ track, curve }) => {
      if (track && curve) take(track, curve);
    });
  }

  close() {
    clearTimeout(this.#timer);
    this.#source = null;
    this.#asking?.stop.abort();
    this.#ahead?.stop.abort();
    this.#asking = this.#ahead = null;
    this.#trail = [];
    // Frames name their layouts, so the two are forgotten together.
    if (this.layouts.size > MOST_LAYOUTS) {
      this.layouts.clear();
      this.#frames.clear();
      this.#bytes = 0;
    }
  }

  /** @param {Values} values */
  #key(values) {
    return this.#family + JSON.stringify(values);
  }

  /** @param {number} delay */
  #later(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.want(this.#wanted, true), delay);
  }

  /** @param {"passing" | "ahead"} need */
  #refuses(need) {
    return performance.now() < this.#busyUntil[need];
  }

  /** Shows the latest frame of the trail that has come, and asks for the thumb's own if nothing will bring it soon. */
  #advance() {
    const reached = this.#trail.findLastIndex(({ key }) => this.#frames.has(key));
    const latest = this.#trail.splice(0, reached + 1).at(-1)?.key ?? this.#shown;
    const kept = latest !== this.#shown && this.#frames.get(latest);
    this.#shown = latest;
    if (kept) this.#show(kept.frame);
    if (!this.#trail.length) return clearTimeout(this.#timer);
    const comesSoon = this.#ahead?.due.slice(0, SOON).includes(this.#key(this.#wanted));
    if (!this.#asking && this.#source && (this.#stopped || !(comesSoon || this.#refuses("passing")))) {
      void this.#ask(this.#wanted, this.#stopped ? "stop" : "passing");
    }
  }

  /**
   * @param {Values} values
   * @param {Need} need
   */
  async #ask(values, need) {
    const asking = { key: this.#key(values), since: performance.now(), stop: new AbortController() };
    this.#asking = asking;
    await this.#fetch({ values, need, changes: [{}], tracks: [] }, asking.stop.signal, (got) => this.keep(values, got));
    if (this.#asking !== asking) return;
    this.#asking = null;
    // Work ahead that a single frame has far overtaken lies behind the thumb. Its next move starts that afresh.
    if (this.#frames.has(asking.key) && (this.#ahead?.due.indexOf(asking.key) ?? 0) >= SOON) this.#ahead?.stop.abort();
    if (this.#frames.has(asking.key) || asking.stop.signal.aborted || (need === "passing" && this.reachable)) {
      this.#advance();
    } else {
      this.#later(this.reachable ? WHEN_BUSY : WHEN_SILENT);
    }
  }

  /**
   * @param {string} name
   * @param {string[]} due
   * @param {Order} order
   * @param {(delivery: Delivery) => void} take
   */
  async #workAhead(name, due, order, take) {
    this.#ahead?.stop.abort();
    const ahead = (this.#ahead = { name, due, stop: new AbortController() });
    const finished = await this.#fetch(order, ahead.stop.signal, take);
    if (this.#ahead === ahead) this.#ahead = null;
    return finished;
  }

  /**
   * @param {Order} order
   * @param {AbortSignal} signal
   * @param {(delivery: Delivery) => void} take
   */
  async #fetch(order, signal, take) {
    try {
      for await (const delivery of this.#source?.(order, [...this.layouts.keys()], signal) ?? []) {
        if (signal.aborted) return false;
        this.reachable = true;
        if (delivery.dropped) {
          this.#busyUntil.ahead = performance.now() + Math.min(WHEN_BUSY * 2 ** this.#refusals++, LONGEST_BUSY);
          if (order.need !== "ahead") this.#busyUntil.passing = performance.now() + WHEN_BUSY;
          return false;
        }
        take(delivery);
      }
      if (order.need === "ahead") this.#refusals = 0;
      return true;
    } catch {
      if (signal.aborted) return false;
      this.#busyUntil.ahead = this.#busyUntil.passing = performance.now() + WHEN_SILENT;
      this.reachable = false;
      this.#failed();
      return false;
    }
  }
}
