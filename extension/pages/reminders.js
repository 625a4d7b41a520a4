// Nudges and break reminders.
import { on } from "./connection.js";
import { attempt, element, input } from "./page.js";

const nudges = input("nudges");
const breakMinutes = input("break-minutes");
/** @type {Status | undefined} */
let status;

function showChoices() {
  if (!status) return;
  nudges.checked = status.nudges;
  if (document.activeElement !== breakMinutes) breakMinutes.valueAsNumber = status.break_minutes;
}

/** @param {object} change only what was touched, since another page may just have changed the rest */
async function choose(change) {
  await attempt({ type: "reminders", ...change }, element("reminders"));
  showChoices();
}

on("status", (next) => {
  status = next;
  showChoices();
});
nudges.addEventListener("change", () => choose({ nudges: nudges.checked }));
breakMinutes.addEventListener("change", () => {
  if (breakMinutes.reportValidity()) choose({ break_minutes: breakMinutes.valueAsNumber });
});
breakMinutes.addEventListener("blur", showChoices);
