import { describe, SHARING } from "../wording.js";

const port = chrome.runtime.connect({ name: "popup" });

/** @type {Invitation | undefined} */
let invitation;
/** @type {Status | undefined} */
let status;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/**
 * @param {string} id
 * @param {string | boolean} content text to show, or whether to show what is there
 */
function show(id, content) {
  element(id).hidden = !content;
  if (typeof content === "string" && element(id).textContent !== content) element(id).textContent = content;
}

/**
 * @param {object} message
 * @param {string} [confirmation]
 */
function request(message, confirmation = "") {
  show("error", "");
  element("done").textContent = confirmation;
  port.postMessage(message);
}

/** @param {Course} course */
function courseRow(course) {
  const row = document.importNode(/** @type {HTMLTemplateElement} */ (element("course")).content, true);
  const [name, note, leave] = /** @type {NodeListOf<HTMLElement>} */ (row.querySelectorAll("strong, small, button"));
  name.textContent = course.name;
  note.textContent = course.problem ?? SHARING[course.sharing].name;
  leave.addEventListener("click", () => {
    if (leave.dataset.sure) request({ type: "leave", course: course.id });
    leave.dataset.sure = "yes";
    leave.textContent = "Really leave?";
  });
  return row;
}

/** @param {Status | Unavailable} next */
function showStatus(next) {
  const { title, detail, colour } = describe(next);
  show("title", title);
  show("detail", detail);
  document.body.style.setProperty("--state", colour);

  const before = status?.courses ?? [];
  status = next.type === "status" ? next : undefined;
  const courses = status?.courses ?? [];
  const watching = status?.activity === "watching";
  show("score", typeof status?.score === "number");
  show("score-value", String(status?.score));
  show("fatigue", Boolean(status?.fatigue_alert));
  show("waiting", status && status.waiting > 1 ? `${status.waiting} summaries are waiting to be sent.` : "");
  show("pause", courses.length > 0 && (status?.activity === "paused" ? "Resume" : "Pause"));
  show("lost", watching);
  show("mark", watching);
  show("forget", Boolean(status?.second_screens));
  // Rebuilding the list would take the keyboard's focus out of it.
  if (JSON.stringify(courses) !== JSON.stringify(before)) element("courses").replaceChildren(...courses.map(courseRow));
  if (courses.length > before.length && invitation) {
    input("link").value = "";
    invitation = undefined;
  }
  showForms();
}

function showForms() {
  show("find", Boolean(status && !invitation));
  show("agree", Boolean(status && invitation));
}

/** @param {Invitation} offer */
async function showInvitation(offer) {
  invitation = offer;
  show("course-name", offer.name);
  show("site", new URL(offer.site).host);
  show("sharing", SHARING[offer.sharing].meaning);
  showForms();
  input("name").focus();
  const { protocol, hostname } = new URL(offer.meeting);
  const reachable = await chrome.permissions.contains({ origins: [`${protocol}//${hostname}/*`] });
  show("unsupported", reachable ? "" : `This course meets at ${hostname}, where Heedful cannot see your camera.`);
}

port.onMessage.addListener((/** @type {HostMessage | Unavailable} */ message) => {
  if (message.type === "status" || message.type === "unavailable") showStatus(message);
  else if (message.type === "invitation") showInvitation(message);
  else if (message.type === "error") show("error", message.message);
});

/** @type {Record<string, () => void>} */
const clicks = {
  pause: () => request({ type: "pause", paused: status?.activity !== "paused" }),
  lost: () => request({ type: "lost" }, "Noted. It goes with your next summary."),
  mark: () => request({ type: "screen", action: "mark" }, "Look at your second screen for the next 4 seconds."),
  forget: () => request({ type: "screen", action: "forget" }),
};
for (const [id, click] of Object.entries(clicks)) element(id).addEventListener("click", click);

element("find").addEventListener("submit", (event) => {
  event.preventDefault();
  request({ type: "preview", link: input("link").value });
});
element("agree").addEventListener("submit", (event) => {
  event.preventDefault();
  request({ type: "join", link: invitation?.link, name: input("name").value, sharing: invitation?.sharing });
});
element("agree").addEventListener("reset", () => {
  invitation = undefined;
  showForms();
});
