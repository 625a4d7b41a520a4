// Joining a course: the link, then consent.
import { accessTo } from "../meeting-sites.js";
import { text } from "../wording.js";
import { on } from "./connection.js";
import { SIGNALS, signalChoice } from "./courses.js";
import { attempt, element, make, show } from "./page.js";

const link = make("input", { id: "link", inputMode: "url", required: true, placeholder: "https://…/join/…" });
const next = make("button", {}, text("next"));
const linkForm = make(
  "form",
  {},
  make("label", { htmlFor: "link" }, text("join_link")),
  make("div", { className: "row" }, link, next),
);

const showLinkForm = () => element("join").replaceChildren(linkForm);

/**
 * A site may take seconds to answer, and is asked once however often the button is pressed.
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} submit
 */
function onSubmit(form, submit) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    await submit();
    form.ariaBusy = null;
  };
}

/** @param {Invitation} offer */
async function showConsent(offer) {
  const access = accessTo(offer.meeting);
  const allowed = await chrome.permissions.contains(access);
  const name = make("input", { id: "name", required: true, maxLength: 100, autocomplete: "name" });
  if (offer.student) Object.assign(name, { value: offer.student, readOnly: true });
  const asked = SIGNALS.filter((signal) => offer.asked.includes(signal));
  const form = make(
    "form",
    { onreset: showLinkForm },
    make("h2", { tabIndex: -1 }, text("join_title", offer.name)),
    make("p", {}, text("join_when")),
    signalChoice("presence").label,
    ...asked.map((signal) => signalChoice(signal).label),
    make("p", { hidden: !offer.asked.includes("identity") }, text("join_identity")),
    make("p", {}, text("join_sends", new URL(offer.site).host)),
    make("p", {}, make("strong", {}, text(`${offer.sharing}_detail`))),
    make("p", { hidden: allowed }, text("join_access", new URL(offer.meeting).hostname)),
    make("label", {}, text("your_name"), name),
    make(
      "div",
      { className: "buttons" },
      make("button", { className: "primary" }, text("agree")),
      make("button", { type: "reset" }, text("cancel")),
    ),
  );
  onSubmit(form, async () => {
    const ticked = new FormData(form);
    const signals = { attention: ticked.has("attention"), fatigue: ticked.has("fatigue") };
    // Sent first, because the browser's prompt closes the popup.
    const joined = attempt(
      { type: "join", link: offer.link, name: name.value, sharing: offer.sharing, ...signals },
      form,
    );
    if (!allowed) chrome.permissions.request(access);
    if (!(await joined)) return;
    link.value = "";
    showLinkForm();
  });
  element("join").replaceChildren(form);
  form.querySelector("h2")?.focus();
}

onSubmit(linkForm, async () => {
  const offer = await attempt({ type: "preview", link: link.value.trim().slice(0, 2000) }, linkForm);
  if (offer?.type === "invitation") await showConsent(offer);
});
on("unavailable", () => show("join", false));
on("status", () => show("join", true));
showLinkForm();
