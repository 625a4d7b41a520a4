for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

const RETRY_MS = 3000;

/**
 * @param {HTMLElement} dashboard
 * @param {string} address
 */
function follow(dashboard, address) {
  const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
  const updates = new EventSource(address);
  updates.onmessage = ({ data }) => {
    offline.hidden = true;
    dashboard.innerHTML = JSON.parse(data); // rendered and escaped by the site
  };
  // An EventSource gives up for good on a proxy's error page, so it is not left to retry by itself.
  updates.onerror = () => {
    offline.hidden = false;
    updates.close();
    setTimeout(follow, RETRY_MS, dashboard, address);
  };
}

const dashboard = document.getElementById("dashboard");
if (dashboard?.dataset.live) follow(dashboard, dashboard.dataset.live);
