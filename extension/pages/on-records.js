// Keeps a part of the page current with the store, but asks for nothing while the page cannot be seen.
import { on } from "./connection.js";

/** @param {() => void} refresh */
export function onRecordsChanged(refresh) {
  let stored = "";
  let shown = "";
  const catchUp = () => {
    if (stored === shown || (document.hidden && shown)) return;
    shown = stored;
    refresh();
  };
  on("status", ({ records }) => {
    stored = records;
    catchUp();
  });
  on("unavailable", () => {
    shown = stored = "";
  });
  document.addEventListener("visibilitychange", catchUp);
}
