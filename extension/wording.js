// What the student is told. The words themselves are in _locales.

const [GREEN, AMBER, VIOLET, GREY, RED] = ["#17703f", "#9a5b00", "#6b3fb5", "#5b6470", "#b3261e"];

/** @type {Record<string, string>} */
const COLOURS = { attentive: GREEN, present: GREEN, distracted: AMBER, drowsy: VIOLET, broken: RED };
const NO_BADGE = ["no_course", "no_camera", "no_lecture"];

/**
 * @param {string} key
 * @param {...string} values
 */
export const text = (key, ...values) => chrome.i18n.getMessage(key, values);

/** @param {string} state */
export const colourOf = (state) => COLOURS[state] ?? GREY;

/**
 * In the student's language where the fault is a common one, and otherwise in the host's words.
 * @param {Fault} fault
 */
export const explain = ({ code, message }) => text(`error_${code.replace(/\W/g, "")}`) || message;

/** @param {Status | Unavailable} status */
export function describe(status) {
  const unavailable = status.type === "unavailable";
  const key = unavailable ? status.cause : (status.state ?? status.activity);
  const reason = unavailable ? status.reason : status.problem?.message;
  return {
    badge: NO_BADGE.includes(key) ? "" : text(`${key}_badge`),
    colour: unavailable ? RED : colourOf(key),
    title: text(key),
    detail: text(`${key}_detail`) + (reason ? ` (${reason})` : ""),
  };
}
