// What was sent, byte for byte.
import { text } from "../wording.js";
import { request } from "./connection.js";
import { onRecordsChanged } from "./on-records.js";
import { element, make, show } from "./page.js";

const SHOWN_AT_ONCE = 20;

let wanted = SHOWN_AT_ONCE;
let refreshes = 0;
/** @type {Map<string, HTMLElement>} Kept from one refresh to the next, with whatever the student has selected in them. */
let rows = new Map();

/**
 * The newest first, or nothing if the host cannot say.
 * @param {number} count
 */
export async function sentRequests(count) {
  /** @type {SentRequest[]} */
  const found = [];
  while (found.length < count) {
    const page = await request({ type: "audit", before: found.at(-1)?.id, limit: Math.min(count - found.length, 500) });
    if (page.type !== "sent") return undefined;
    if (!page.letters.length) break;
    found.push(...page.letters);
  }
  return found;
}

/** @param {SentRequest} sent */
function row({ made_at, url, body, signature, outcome }) {
  const fate = text(`outcome_${outcome === null ? "waiting" : outcome.split(":")[0]}`) || outcome;
  const bytes = `POST ${url}\n${signature && `Heedful-Signature: ${signature}\n`}\n${body}`;
  const when = new Date(1000 * made_at).toLocaleString(text("language"));
  return make("li", {}, make("small", {}, `${when} · ${fate}`), make("pre", {}, bytes));
}

async function refresh() {
  const mine = ++refreshes;
  const found = await sentRequests(wanted + 1);
  if (!found || mine !== refreshes) return;
  const earlier = rows;
  rows = new Map();
  for (const each of found.slice(0, wanted)) {
    const key = `${each.id} ${each.made_at} ${each.outcome}`;
    rows.set(key, earlier.get(key) ?? row(each));
  }
  const list = element("requests");
  for (const [key, node] of earlier) if (!rows.has(key)) node.remove();
  for (const [index, node] of [...rows.values()].entries()) {
    if (list.children[index] !== node) list.insertBefore(node, list.children[index]);
  }
  show("nothing-sent", !found.length);
  show("requests", found.length > 0);
  show("older", found.length > wanted);
}

onRecordsChanged(refresh);
element("older").addEventListener("click", () => {
  wanted += SHOWN_AT_ONCE;
  refresh();
});
