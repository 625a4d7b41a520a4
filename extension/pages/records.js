// What was sent, the reminders, and exporting or erasing it all.
import { text } from "../wording.js";
import { ask, carefulButton, element, input, make, on, send, show } from "./page.js";

const SHOWN_AT_ONCE = 20;

/** @type {Course[]} */
let courses = [];
/** @type {number | undefined} */
let oldestShown;

/** @param {Letter} letter */
function letterRow({ made_at, url, body, signature, outcome }) {
  const fate = text(`outcome_${outcome === null ? "waiting" : outcome.split(":")[0]}`) || outcome;
  const request = `POST ${url}\n${signature && `Heedful-Signature: ${signature}\n`}\n${body}`;
  return make(
    "li",
    {},
    make("small", {}, `${new Date(1000 * made_at).toLocaleString()} · ${fate}`),
    make("pre", {}, request),
  );
}

/** @param {number} [before] */
async function showSent(before) {
  const { letters } = await ask({ type: "audit", before }, "sent");
  const shown = letters.slice(0, SHOWN_AT_ONCE);
  element("letters")[before ? "append" : "replaceChildren"](...shown.map(letterRow));
  oldestShown = shown.at(-1)?.id;
  show("nothing-sent", !(before || letters.length));
  show("older", letters.length > shown.length);
}

function refresh() {
  send({ type: "command", name: "history" });
  showSent();
}

async function exportAll() {
  const timelines = [];
  for (const [id, course, started] of (await ask({ type: "command", name: "history" }, "history")).sittings) {
    let timeline;
    do timeline = await ask({ type: "recall", sitting: id }, "timeline");
    while (timeline.sitting !== id); // an answer to the timeline's own question
    const windows = timeline.moments.map(([sequence, state, score, lost]) => ({ sequence, state, score, lost }));
    timelines.push({ id, course, started, windows });
  }
  /** @type {Letter[]} */
  const sent = [];
  for (;;) {
    const { letters } = await ask({ type: "audit", before: sent.at(-1)?.id }, "sent");
    if (!letters.length) break;
    sent.push(...letters);
  }
  const { given } = await ask({ type: "command", name: "consents" }, "consents");
  const consents = given.map(([course, at, words]) => ({ course, at, words }));
  const file = new Blob([JSON.stringify({ courses, consents, timelines, sent }, null, 1)], {
    type: "application/json",
  });
  make("a", { href: URL.createObjectURL(file), download: "heedful.json" }).click();
}

function erase() {
  element("own-stop").click();
  send({ type: "command", name: "erase" });
  refresh();
}

on("status", (status) => {
  courses = status.courses;
  input("nudges").checked = status.nudges;
  if (document.activeElement !== input("break-minutes")) input("break-minutes").valueAsNumber = status.break_minutes;
});
on("status", refresh, { once: true });

element("reminders").addEventListener("change", () => {
  if (!input("break-minutes").reportValidity()) return;
  send({ type: "reminders", nudges: input("nudges").checked, break_minutes: input("break-minutes").valueAsNumber });
});
element("refresh").addEventListener("click", refresh);
element("older").addEventListener("click", () => showSent(oldestShown));
element("export").addEventListener("click", exportAll);
element("export").after(carefulButton("erase", erase));
