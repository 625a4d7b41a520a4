const RETRY_MS = 3000;
const SILENCE_MS = 30_000; // the site speaks at least every 13 s

/** @type {Record<string, string>} */
const shown = {};
let pressing = false;

/**
 * Leaves alone what has not changed, so that the alert is announced once, and keeps the keyboard's place.
 * @param {string} id
 * @param {string} html rendered and escaped by the site
 */
function redraw(id, html) {
  if (shown[id] === html || pressing) return;
  const [part, focused] = [/** @type {HTMLElement} */ (document.getElementById(id)), document.activeElement];
  const hadFocus = part.contains(focused);
  part.innerHTML = html;
  shown[id] = html;
  if (hadFocus) document.getElementById(focused?.id ?? "")?.focus({ preventScroll: true });
}

/** @param {string} address */
function follow(address) {
  const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
  const updates = new EventSource(address);
  // An EventSource gives up for good on a proxy's error page, and never notices a dead network.
  const retry = () => {
    clearTimeout(silence);
    offline.hidden = false;
    updates.close();
    setTimeout(follow, RETRY_MS, address);
  };
  let silence = setTimeout(retry, SILENCE_MS);
  updates.onerror = retry;
  updates.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(retry, SILENCE_MS);
    offline.hidden = true;
    const { live, parts } = JSON.parse(data);
    if (live) for (const [id, html] of Object.entries(parts)) redraw(id, html);
    else location.replace(address.replace(/\/live$/, ""));
  };
}

const address = document.querySelector("[data-live]")?.getAttribute("data-live");
if (address) {
  // A button that is replaced between press and release gets no click.
  for (const type of ["pointerdown", "pointerup", "pointercancel", "contextmenu"])
    addEventListener(type, () => {
      pressing = type === "pointerdown";
    });
  follow(address);
}

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const option of document.querySelectorAll("[data-guess] option"))
  if (option instanceof HTMLOptionElement && option.value === zone) option.selected = true;

document.querySelector("[data-print]")?.addEventListener("click", () => print());
for (const link of document.querySelectorAll("input[readonly]"))
  link.addEventListener("focus", () => /** @type {HTMLInputElement} */ (link).select());
if (new URLSearchParams(location.search).has("done")) history.replaceState(null, "", location.pathname);
