import { text } from "../wording.js";
import { on } from "./connection.js";
import { show, showHeadline } from "./page.js";

on("unavailable", (status) => {
  showHeadline(status);
  show("install", true);
});
on("status", (status) => {
  if (status.activity === "broken") return showHeadline(status);
  show("title", text("program_ready"));
  show("detail", "");
  show("install", false);
  document.body.style.setProperty("--state", "#17703f");
});
show("firefox", location.protocol === "moz-extension:");
