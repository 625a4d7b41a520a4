// What the student is told. The words themselves are in _locales.

const GREEN = "#17703f";
const AMBER = "#9a5b00";
const GREY = "#5b6470";
const RED = "#b3261e";

/** @type {Record<string, string>} */
const COLOURS = {
  attentive: GREEN,
  present: "#3c8d5f",
  distracted: AMBER,
  drowsy: "#6b3fb5",
  nobody: "#2b62a8",
  several: "#0b7285",
};
const NOT_WATCHING = ["no_course", "no_camera", "no_lecture"]; // as expected, so there is no badge
const WARNINGS = ["broken", "not_counted"];

/**
 * @param {string} key
 * @param {...string} values
 */
export const text = (key, ...values) => chrome.i18n.getMessage(key, values);

/** @param {string} state */
export const colourOf = (state) => COLOURS[state] ?? GREY;

/**
 * In the student's language. Only a fault that has no words here is given in the host's.
 * @param {Pick<Fault, "code" | "message">} fault
 */
export const explain = ({ code, message }) => text(`error_${code.replace(/\W/g, "")}`) || message;

/** @param {number} seconds Unix time */
const timeOfDay = (seconds) => new Date(1000 * seconds).toLocaleTimeString(text("language"), { timeStyle: "short" });

/**
 * @param {string} title
 * @param {string} detail
 */
const warning = (title, detail) => ({ badge: "!", colour: RED, title, detail, warning: "" });

/**
 * The badge, the headline, and anything that is wrong besides.
 * @param {Status | Unavailable} status
 */
export function describe(status) {
  if (status.type === "unavailable") return warning(text(status.cause), text(`${status.cause}_detail`));
  const { activity, state, problem, obstacle, offline_until } = status;
  if (WARNINGS.includes(activity)) return warning(text(activity), problem ? explain(problem) : "");
  if (obstacle && NOT_WATCHING.includes(activity)) {
    return warning(text("not_counted"), text(`obstacle_${obstacle.kind}`, obstacle.site));
  }
  const key = state ?? activity;
  const usual = { title: text(key), detail: text(`${key}_detail`), colour: colourOf(key) };
  if (problem?.code.startsWith("store_")) return { ...usual, badge: "!", colour: RED, warning: explain(problem) };
  if (offline_until) {
    const reasons = [problem && explain(problem), text("offline_until", timeOfDay(offline_until))];
    const offline = { badge: text("offline_badge"), colour: AMBER, title: text("offline", usual.title) };
    return { ...usual, ...offline, warning: reasons.filter(Boolean).join(" ") };
  }
  return { ...usual, badge: NOT_WATCHING.includes(key) ? "" : text(`${key}_badge`), warning: "" };
}
