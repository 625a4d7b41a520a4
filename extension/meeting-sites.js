// The permission that lets the content scripts run on a meeting's site.

/** @param {string} meeting */
export function accessTo(meeting) {
  const { protocol, hostname } = new URL(meeting);
  return { origins: [`${protocol}//${hostname}/*`] };
}
