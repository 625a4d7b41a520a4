// The student's state, and the buttons that act on the moment.
import { text } from "../wording.js";
import { element, make, on, send, show, showHeadline } from "./page.js";

/** @type {Status | undefined} */
let status;

/**
 * @param {string} name
 * @param {string} [confirmation]
 */
function commandButton(name, confirmation) {
  const onclick = () => {
    element("done").textContent = confirmation ? text(confirmation) : "";
    send({ type: "command", name });
  };
  return make("button", { type: "button", id: name, hidden: true, onclick }, text(name));
}

/** @param {Status | Unavailable} next */
function showStatus(next) {
  showHeadline(next);
  status = next.type === "status" ? next : undefined;
  const [watching, paused] = [status?.activity === "watching", status?.activity === "paused"];
  show("score", typeof status?.score === "number");
  show("score-value", String(status?.score));
  show("tired", Boolean(status?.fatigue_alert));
  show("identity", status?.identity ? text(`identity_${status.identity}`) : "");
  show("waiting", status && status.waiting > 1 ? text("waiting", String(status.waiting)) : "");
  show("pause", (watching || paused || Boolean(status?.courses.length)) && text(paused ? "resume" : "pause"));
  show("claim", status?.activity === "other_meeting");
  show("lost", watching);
  show("mark_screen", watching);
  show("forget_screens", Boolean(status?.second_screens));
  show("setup", !status);
}

const togglePause = () => send({ type: "pause", paused: status?.activity !== "paused" });

element("controls").append(
  make(
    "div",
    { className: "headline" },
    make("div", { role: "status" }, make("h2", { id: "title" }, text("checking")), make("p", { id: "detail" })),
    make("p", { id: "score", hidden: true }, make("strong", { id: "score-value" }), text("attention")),
  ),
  make("p", { id: "identity", hidden: true }),
  make("p", { id: "tired", className: "note", hidden: true }, text("tired")),
  make("p", { id: "waiting", className: "note", hidden: true }),
  make("a", { id: "setup", href: "welcome.html", target: "_blank", hidden: true }, text("setup")),
  make(
    "div",
    { className: "buttons" },
    make("button", { type: "button", id: "pause", hidden: true, onclick: togglePause }),
    commandButton("claim"),
    commandButton("lost", "lost_done"),
    commandButton("mark_screen", "mark_done"),
    commandButton("forget_screens"),
  ),
  make("p", { id: "done", role: "status" }),
);
on("status", showStatus);
on("unavailable", showStatus);
