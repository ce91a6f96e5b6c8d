// The shapes of what Python sends (description.py, frames.py), and of a source of frames. There is no code here.

/**
 * @typedef {Record<string, number>} Values Each field's value, such as "spread.shape".
 * @typedef {Record<string, number | string>} Moves Numbers for dragged fields; text for menus and typed values.
 *
 * @typedef {object} SliderDescription
 * @property {string} key
 * @property {string} label
 * @property {string} name What a screen reader calls it.
 * @property {string[]} fields It sets them all, and shows the first.
 * @property {number[]} values
 * @property {string[]} texts
 * @property {string | null} help
 * @property {boolean} hasTrack
 *
 * @typedef {object} MenuDescription
 * @property {string} key
 * @property {string} label
 * @property {string} name
 * @property {[string, string][]} options
 * @property {boolean} asSwitches Whether all the options are in view at once.
 * @property {string | null} help
 *
 * @typedef {object} Group
 * @property {string} name
 * @property {string} heading
 * @property {string} help
 * @property {[string, string] | null} ends
 * @property {boolean} isPrior
 * @property {(SliderDescription | MenuDescription)[]} controls
 *
 * @typedef {{stale: string, track: string, type: string, help: string}} Words
 *
 * @typedef {object} View
 * @property {string} family Within one family, a frame depends on the values alone.
 * @property {Group[]} groups
 * @property {Values} values
 * @property {Record<string, string>} texts Each value as Python writes it.
 * @property {Record<string, string>} chosen Each menu's choice.
 * @property {boolean} canType Whether Python is there to read a typed value.
 * @property {string[][]} columns
 * @property {number[]} widths
 * @property {Record<string, number>} insets By chart, its share of its column's height.
 * @property {"side" | "foot"} controlsAt
 * @property {string} note
 * @property {boolean} forClicker
 * @property {Words} words
 * @property {Run[][]} prose
 *
 * @typedef {{axis: "x" | "y", field: string, values: number[], positions: number[]}} Handle
 * @typedef {{field: string, name: string, text: string, axis: "x" | "y", x: number, y: number, step: number, is_marker: boolean, shape: string}} Grip
 * @typedef {{start: number[], end: number[]}} Glide
 * @typedef {{kind: "words" | "term" | "figure", text: string}} Run
 * @typedef {{title: string, alt: string, handles: Handle[], spec: any}} Layout
 * @typedef {[count: number, style: Record<string, any>]} Part Each style is one value, or a list of so many.
 * @typedef {{parts: Part[]} & Record<string, any[]>} Marks Unless it is empty, a layer has x and y, and may have x2 and y2.
 * @typedef {{sentence: string, layout?: string, marks?: Record<string, Marks>, grips?: Grip[], glide?: Glide}} ChartFrame
 * @typedef {{finding: string, details: string, pinned: string, tone: string}} Answer
 * @typedef {{answer: Answer | null, charts: ChartFrame[], figures?: string[]}} Frame
 * @typedef {[step: number, shrinkage: number][]} Curve
 *
 * @typedef {"stop" | "passing" | "ahead"} Need The thumb has stopped there, is passing there, or may soon come there.
 *
 * @typedef {object} Order
 * @property {Values} values
 * @property {Need} need
 * @property {Values[]} changes A frame is wanted for each of these changes to the values.
 * @property {string[]} tracks A curve is wanted for each of these sliders.
 *
 * @typedef {object} Delivery A frame, a curve, or word that the rest of the order was dropped.
 * @property {number} [at] The frame's position among the changes.
 * @property {Frame} [frame]
 * @property {Record<string, Layout>} [layouts] Those of the frame's layouts that the player may lack.
 * @property {number} [size] About how many bytes the frame takes.
 * @property {string} [track]
 * @property {Curve} [curve]
 * @property {boolean} [dropped]
 *
 * @typedef {(order: Order, known: string[], signal: AbortSignal) => AsyncIterable<Delivery>} Source
 * Where frames come from: a server, or frames saved in the page. `known` names the layouts that the player has.
 */

export {};
