// Streamlit sends what is typed in a field only when the field is left. This has it sent before the page is left too.

/**
 * @typedef {object} Parts Selectors for parts of Streamlit's page.
 * @property {string} drafts The fields that are stored as they are typed in.
 * @property {string} cell The box in which a table's cell is edited.
 * @property {string} running Matches something for as long as the page waits for a run.
 */

const TYPING_PAUSE_MS = 300;
// What was typed has been stored once the page has been idle at this many glances on end. A table's cell takes about
// 300 ms to start a run, and storing comes a little after the run.
const IDLE_GLANCES = 16;
const GLANCE_MS = 50;
const LONGEST_HOLD_MS = 10_000;
// A menu's search box holds no work.
const FIELDS = ":is(textarea, input[type=text], input[type=number]):not([role=combobox])";

/** @param {Event} event */
function fieldOf(event) {
  const [field] = event.composedPath();
  return field instanceof HTMLElement && field.matches(FIELDS) ? field : null;
}

const glance = () => new Promise((next) => setTimeout(next, GLANCE_MS));

/** @param {() => Parts} parts */
export function watchTyping(parts) {
  /** @type {HTMLElement | null} The field whose text has changed since it was last sent. */
  let unsent = null;
  let [pause, storing] = [0, 0];
  const sent = () => (unsent = null);

  /** @param {HTMLElement | null} field */
  async function leaveAndStore(field) {
    storing++;
    // A cell's editor takes a moment to hear of the last letter, and Enter would meanwhile keep the text before it.
    await glance();
    if (field?.matches(parts().cell))
      field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    field?.blur();
    const deadline = performance.now() + LONGEST_HOLD_MS;
    for (let idle = 0; idle < IDLE_GLANCES && performance.now() < deadline;) {
      await glance();
      idle = document.querySelector(parts().running) ? 0 : idle + 1;
    }
    storing--;
  }

  addEventListener("input", (event) => {
    const field = (unsent = fieldOf(event));
    field?.addEventListener("blur", sent);
    if (!(field instanceof HTMLTextAreaElement && field.closest(parts().drafts))) return;
    clearTimeout(pause);
    const keys = { key: "Enter", ctrlKey: true, bubbles: true };
    pause = window.setTimeout(() => field.dispatchEvent(new KeyboardEvent("keydown", keys)), TYPING_PAUSE_MS);
  });

  addEventListener(
    "keydown",
    async (event) => {
      const [field, command] = [fieldOf(event), event.ctrlKey || event.metaKey];
      // In a box of several lines, Enter alone only starts another.
      if (event.key === "Enter" && (command || field instanceof HTMLInputElement)) sent();
      if (!field || !(event.key === "F5" || (command && /^r$/i.test(event.key)))) return;
      event.preventDefault();
      await leaveAndStore(field);
      location.reload();
    },
    true,
  );

  // The pointer may be on its way to the browser's Reload or Back.
  document.documentElement.addEventListener("mouseleave", ({ buttons, clientY }) => {
    if (unsent && !buttons && clientY <= 0) void leaveAndStore(unsent);
  });

  // If that was too late, the browser asks whether to leave. For those who stay, the text is stored.
  const askFirst = (/** @type {Event} */ event) => {
    if (!unsent?.isConnected && !storing) return;
    event.preventDefault();
    void leaveAndStore(unsent);
  };
  addEventListener("beforeunload", askFirst);
  addEventListener("shrinklab-forgotten", () => removeEventListener("beforeunload", askFirst));
}
