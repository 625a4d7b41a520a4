// The list of joined courses, with what each may measure.
import { accessTo } from "../meeting-sites.js";
import { explain, text } from "../wording.js";
import { on, send } from "./connection.js";
import { attempt, carefulButton, element, make } from "./page.js";

/** @type {Signal[]} Identity has a consent of its own, in enrol.html. */
export const SIGNALS = ["attention", "fatigue"];

/** @param {"presence" | Signal} signal */
export function signalChoice(signal) {
  const always = signal === "presence";
  const box = make("input", { type: "checkbox", name: signal, checked: always, disabled: always });
  return { box, label: make("label", { className: "choice" }, box, text(`signal_${signal}`)) };
}

/**
 * @param {HTMLElement} place
 * @param {string} words
 */
function setText(place, words) {
  place.hidden = !words;
  if (place.textContent !== words) place.textContent = words;
}

/**
 * Each part is made once and then kept up to date, so that nothing takes the keyboard's focus away.
 * @typedef {{node: HTMLElement, update(course: Course): void}} CoursePart
 */

/**
 * @param {string} id
 * @returns {CoursePart}
 */
function consentPart(id) {
  const node = make("div", {});
  const choices = SIGNALS.map((signal) => ({ signal, ...signalChoice(signal) }));
  for (const { signal, box, label } of choices) {
    node.append(label);
    // Only the one that was touched is sent: another page may just have changed the other.
    box.onchange = async () => {
      const wanted = box.checked;
      if (!(await attempt({ type: "consent", course: id, [signal]: wanted }, node))) box.checked = !wanted;
    };
  }
  /** @param {Course} course */
  function update(course) {
    for (const { signal, box, label } of choices) {
      label.hidden = !course.asked.includes(signal);
      box.checked = course[signal];
    }
  }
  return { node, update };
}

/**
 * @param {string} id
 * @returns {CoursePart}
 */
function identityPart(id) {
  const about = make("p", {});
  const link = make("a", { href: `enrol.html?${new URLSearchParams({ course: id })}`, target: "_blank" });
  const erase = make("button", { type: "button" }, text("unenrol"));
  const node = make("div", {}, about, make("div", { className: "row" }, link, erase));
  erase.onclick = () => attempt({ type: "unenrol", course: id }, node);
  /** @param {Course} course */
  function update({ asked, enrolled }) {
    const offered = asked.includes("identity");
    node.hidden = !(offered || enrolled);
    erase.hidden = !enrolled;
    about.className = enrolled?.problem ? "note" : "";
    setText(link, offered ? text(enrolled ? "enrol_again" : "enrol") : "");
    if (!enrolled) return setText(about, text("identity_offer"));
    const lastDay = new Date(1000 * (enrolled.expires - 1)).toLocaleDateString(text("language"), {
      dateStyle: "medium",
    });
    setText(about, enrolled.problem ? explain(enrolled.problem) : text("enrolled_until", lastDay));
  }
  return { node, update };
}

/**
 * @param {string} meeting
 * @returns {CoursePart}
 */
function accessPart(meeting) {
  const access = accessTo(meeting);
  const node = make("button", { type: "button", hidden: true }, text("allow", new URL(meeting).hostname));
  node.onclick = () => chrome.permissions.request(access);
  async function update() {
    node.hidden = await chrome.permissions.contains(access);
  }
  return { node, update };
}

/**
 * @param {Course} course
 * @returns {CoursePart}
 */
function courseRow({ id, sharing, page, meeting }) {
  const name = make("strong", {});
  const problem = make("p", { className: "note" });
  const consent = consentPart(id);
  const identity = identityPart(id);
  const access = accessPart(meeting);
  const refresh = () => send({ type: "refresh", course: id });
  const details = make(
    "details",
    {},
    make("summary", { onclick: refresh }, name, " ", make("small", {}, text(sharing))),
    make("p", {}, text(`${sharing}_detail`)),
    consent.node,
    make("p", { hidden: !page }, make("a", { href: page, target: "_blank" }, text("own_page"))),
    carefulButton("leave", { type: "leave", course: id }),
  );
  /** @param {Course} course */
  function update(course) {
    setText(name, course.name);
    setText(problem, course.problem && course.problem.code !== headlineProblem ? explain(course.problem) : "");
    for (const part of [consent, identity, access]) part.update(course);
  }
  return { node: make("li", {}, details, problem, identity.node, access.node), update };
}

/** @param {Status["former_courses"][number]} course */
const formerRow = ({ name, page }) =>
  make(
    "li",
    {},
    make("small", {}, text("left", name)),
    " ",
    make("a", { href: page, target: "_blank" }, text("own_page")),
  );

/** @type {Map<string, CoursePart>} */
const rows = new Map();
const formerList = make("ul", { id: "former-courses" });
let shownFormer = "";
/** @type {string | undefined} One that the page's headline gives already. */
let headlineProblem;

element("courses").after(formerList);
on("status", ({ courses, former_courses, problem }) => {
  headlineProblem = document.getElementById("controls") ? problem?.code : undefined;
  for (const [id, row] of rows) {
    if (courses.some((course) => course.id === id)) continue;
    row.node.remove();
    rows.delete(id);
  }
  for (const course of courses) {
    const row = rows.get(course.id) ?? courseRow(course);
    if (!rows.has(course.id)) element("courses").append(row.node);
    rows.set(course.id, row);
    row.update(course);
  }
  if (JSON.stringify(former_courses) !== shownFormer) formerList.replaceChildren(...former_courses.map(formerRow));
  shownFormer = JSON.stringify(former_courses);
});
