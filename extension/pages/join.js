// Joining a course: the link, then consent.
import { text } from "../wording.js";
import { accessTo, signalChoice, tickedSignals, toTick } from "./courses.js";
import { element, make, on, send, show } from "./page.js";

const link = make("input", { id: "link", type: "url", required: true, placeholder: "https://…/join/…" });
const linkForm = make(
  "form",
  {},
  make("label", { htmlFor: "link" }, text("join_link")),
  make("div", { className: "row" }, link, make("button", {}, text("next"))),
);
let courseCount = 0;
let asked = "";

const showLinkForm = () => element("join").replaceChildren(linkForm);

/** @param {Invitation} offer */
async function showConsent(offer) {
  const access = accessTo(offer.meeting);
  const allowed = await chrome.permissions.contains(access);
  const name = make("input", { id: "name", required: true, maxLength: 100, autocomplete: "name" });
  if (offer.student) Object.assign(name, { value: offer.student, readOnly: true });
  const form = make(
    "form",
    { onreset: showLinkForm },
    make("h2", { tabIndex: -1 }, text("join_title", offer.name)),
    make("p", {}, text("join_when")),
    signalChoice("presence", true),
    ...toTick(offer.asked).map((signal) => signalChoice(signal, true)),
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
  form.onsubmit = (event) => {
    event.preventDefault();
    // Sent first, because the browser's prompt closes the popup.
    send({ type: "join", link: offer.link, name: name.value, sharing: offer.sharing, ...tickedSignals(form) });
    if (!allowed) chrome.permissions.request(access);
  };
  element("join").replaceChildren(form);
  form.querySelector("h2")?.focus();
}

linkForm.onsubmit = (event) => {
  event.preventDefault();
  asked = link.value;
  send({ type: "preview", link: asked });
};
on("invitation", (offer) => offer.link === asked && showConsent(offer));
on("unavailable", () => show("join", false));
on("status", ({ courses }) => {
  show("join", true);
  if (courses.length > courseCount) {
    link.value = "";
    showLinkForm();
  }
  courseCount = courses.length;
});
showLinkForm();
