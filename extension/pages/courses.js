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

/** @param {Course} course */
function courseRow(course) {
  const signals = make("form", {}, ...course.asked.map((signal) => signalChoice(signal, course[signal])));
  signals.onchange = () => send({ type: "consent", course: course.id, ...tickedSignals(signals) });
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
      make("summary", {}, make("strong", {}, course.name), " ", make("small", {}, text(course.sharing))),
      make("p", {}, text(`${course.sharing}_detail`)),
      signals,
      make("p", { hidden: !course.page }, make("a", { href: course.page, target: "_blank" }, text("own_page"))),
      carefulButton("leave", () => send({ type: "leave", course: course.id })),
    ),
    make("p", { className: "note", hidden: !course.problem }, course.problem ? explain(course.problem) : ""),
    allow,
  );
}

const showCourses = () => element("courses").replaceChildren(...courses.map(courseRow));
/** @param {Course[]} list */
const outline = (list) => JSON.stringify(list.map(({ id, name, asked, problem }) => [id, name, asked, problem?.code]));

on("status", (status) => {
  const changed = outline(status.courses) !== outline(courses);
  courses = status.courses;
  if (changed) showCourses(); // only then, since it takes the keyboard's focus out of the list
});
chrome.permissions.onAdded.addListener(showCourses);
