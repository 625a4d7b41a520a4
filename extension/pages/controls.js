// The student's state, and the buttons that act on the moment.
import { describe, text } from "../wording.js";
import { on } from "./connection.js";
import { attempt, element, make, show, showHeadline } from "./page.js";

const NOTICE_MS = 15_000;

/** @type {Status | undefined} */
let status;
/** @type {number | undefined} */
let noticeTimer;

/** @param {string} words about something that has just happened, so they do not stay */
function notice(words) {
  element("done").textContent = words;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => element("done").replaceChildren(), NOTICE_MS);
}

/**
 * @param {string} name
 * @param {{meanwhile?: string, done?: string}} notices
 */
function commandButton(name, { meanwhile = "", done = "" } = {}) {
  const onclick = async () => {
    notice(meanwhile);
    notice((await attempt({ type: "command", name }, element("controls"))) ? done : "");
  };
  return make("button", { type: "button", id: name, hidden: true, onclick }, text(name));
}

/** @param {Status | Unavailable} next */
function showStatus(next) {
  showHeadline(next);
  status = next.type === "status" ? next : undefined;
  const watching = status?.activity === "watching";
  const paused = status?.activity === "paused";
  const stuck = status && status.waiting > 0 && (status.waiting > 1 || status.courses.some(({ problem }) => problem));
  show("warning", describe(next).warning);
  show("score", typeof status?.score === "number");
  show("score-value", String(status?.score));
  show("tired", Boolean(status?.fatigue_alert));
  show("identity", status?.identity ? text(`identity_${status.identity}`) : "");
  show("waiting", stuck ? text("waiting", String(status?.waiting)) : "");
  show("pause", (watching || paused || Boolean(status?.courses.length)) && text(paused ? "resume" : "pause"));
  show("claim", status?.activity === "other_meeting");
  show("lost", watching);
  show("mark_screen", watching);
  show("forget_screens", Boolean(status?.second_screens));
  show("setup", !status);
}

const togglePause = () => attempt({ type: "pause", paused: status?.activity !== "paused" }, element("controls"));

element("controls").append(
  make(
    "div",
    { className: "headline" },
    make("div", { role: "status" }, make("h2", { id: "title" }, text("checking")), make("p", { id: "detail" })),
    make("p", { id: "score", hidden: true }, make("strong", { id: "score-value" }), text("attention")),
  ),
  make("div", { role: "status" }, make("p", { id: "warning", className: "note", hidden: true })),
  make("p", { id: "identity", hidden: true }),
  make("p", { id: "tired", className: "note", hidden: true }, text("tired")),
  make("p", { id: "waiting", hidden: true }),
  make("a", { id: "setup", href: "welcome.html", target: "_blank", hidden: true }, text("setup")),
  make(
    "div",
    { className: "buttons" },
    make("button", { type: "button", id: "pause", hidden: true, onclick: togglePause }),
    commandButton("claim"),
    commandButton("lost", { done: text("lost_done") }),
    commandButton("mark_screen", { meanwhile: text("mark_meanwhile"), done: text("mark_done") }),
    commandButton("forget_screens"),
  ),
  make("p", { id: "done", role: "status" }),
);
on("status", showStatus);
on("unavailable", showStatus);
