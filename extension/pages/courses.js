// The list of joined courses, with what each may measure.
import { explain, text } from "../wording.js";
import { carefulButton, element, make, on, send } from "./page.js";

/** @type {Course[]} */
let courses = [];

/**
 * The permission that lets the content scripts run on a meeting's site.
 * @param {string} meeting
 */
export function accessTo(meeting) {
  const { protocol, hostname } = new URL(meeting);
  return { origins: [`${protocol}//${hostname}/*`] };
}

/**
 * @param {"presence" | Signal} signal
 * @param {boolean} checked
 */
export function signalChoice(signal, checked) {
  const box = make("input", { type: "checkbox", name: signal, checked, disabled: signal === "presence" });
  return make("label", { className: "choice" }, box, text(`signal_${signal}`));
}

/** @param {HTMLFormElement} form */
export function tickedSignals(form) {
  const ticked = new FormData(form);
  return { attention: ticked.has("attention"), fatigue: ticked.has("fatigue") };
}

/**
 * Identity has a consent of its own, in enrol.html.
 * @param {Course["asked"]} asked
 */
export const toTick = (asked) => asked.filter((signal) => signal !== "identity");

/** @param {Course} course */
function identityRow({ id, asked, enrolled }) {
  const href = `enrol.html?${new URLSearchParams({ course: id })}`;
  const link = make("a", { href, target: "_blank" }, text(enrolled ? "enrol_again" : "enrol"));
  link.hidden = !asked.includes("identity");
  if (!enrolled) return make("p", { hidden: link.hidden }, text("identity_offer"), " ", link);
  const until = text(
    "enrolled_until",
    new Date(1000 * (enrolled.expires - 1)).toLocaleDateString(text("language"), { dateStyle: "medium" }),
  );
  const erase = make("button", { type: "button" }, text("unenrol"));
  erase.onclick = () => send({ type: "unenrol", course: id });
  return make(
    "div",
    {},
    enrolled.problem ? make("p", { className: "note" }, explain(enrolled.problem)) : make("p", {}, until),
    make("div", { className: "row" }, link, erase),
  );
}

/** @param {Course} course */
function courseRow(course) {
  const signals = make("form", {}, ...toTick(course.asked).map((signal) => signalChoice(signal, course[signal])));
  signals.onchange = () => send({ type: "consent", course: course.id, ...tickedSignals(signals) });
  const refresh = () => send({ type: "refresh", course: course.id });
  const access = accessTo(course.meeting);
  const allow = make("button", { type: "button", hidden: true }, text("allow", new URL(course.meeting).hostname));
  allow.onclick = () => chrome.permissions.request(access);
  chrome.permissions.contains(access).then((allowed) => allow.toggleAttribute("hidden", allowed));
  return make(
    "li",
    {},
    make(
      "details",
      {},
      make(
        "summary",
        { onclick: refresh },
        make("strong", {}, course.name),
        " ",
        make("small", {}, text(course.sharing)),
      ),
      make("p", {}, text(`${course.sharing}_detail`)),
      signals,
      make("p", { hidden: !course.page }, make("a", { href: course.page, target: "_blank" }, text("own_page"))),
      carefulButton("leave", () => send({ type: "leave", course: course.id })),
    ),
    make("p", { className: "note", hidden: !course.problem }, course.problem ? explain(course.problem) : ""),
    identityRow(course),
    allow,
  );
}

const showCourses = () => element("courses").replaceChildren(...courses.map(courseRow));
/** @param {Course[]} list */
const outline = (list) =>
  JSON.stringify(list.map((each) => [each.id, each.name, each.asked, each.problem?.code, each.enrolled]));

on("status", (status) => {
  const changed = outline(status.courses) !== outline(courses);
  courses = status.courses;
  if (changed) showCourses(); // only then, since it takes the keyboard's focus out of the list
});
chrome.permissions.onAdded.addListener(showCourses);
