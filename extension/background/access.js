// Runs the content scripts on the meeting sites that the student has allowed, beyond those in the manifest.

const manifest = /** @type {chrome.runtime.ManifestV3} */ (chrome.runtime.getManifest());
let queue = Promise.resolve();

async function register() {
  const { origins = [] } = await chrome.permissions.getAll();
  const matches = origins.filter((origin) => !manifest.host_permissions?.includes(origin));
  await chrome.scripting.unregisterContentScripts();
  if (!matches.length) return;
  const where = { matches, allFrames: true, matchOriginAsFallback: true };
  await chrome.scripting.registerContentScripts([
    { ...where, id: "page-tap", js: ["content/page-tap.js"], runAt: "document_start", world: "MAIN" },
    { ...where, id: "camera", js: ["content/views.js", "content/camera.js"], runAt: "document_start" },
  ]);
}

export function followPermissions() {
  queue = queue.then(register, register);
}
