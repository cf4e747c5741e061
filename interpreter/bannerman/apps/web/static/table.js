// The page as a whole: its panels, its title and its clock.

import "./composer.js";
import "./field.js";
import "./tools.js";
import { keepCurrent, lookAt, shownBattle } from "./live.js";
import { scrollToEnd } from "./log.js";
import { $, all, on, toast } from "./page.js";
import { dateOf, look, Refused, token } from "./server.js";

function markWhatIsShown() {
  document.body.dataset.panel = look.panel;
  for (const button of all("#seat [data-panel]"))
    button.setAttribute("aria-current", button.dataset.panel === look.panel);
  for (const button of all("#battles button")) {
    button.setAttribute("aria-current", Number(button.dataset.battle) === shownBattle);
  }
}

function showDeadlines() {
  for (const time of all("time[data-clock]")) {
    const date = dateOf(time.dataset.clock);
    const isToday = date.toDateString() === new Date().toDateString();
    const day = isToday ? {} : { weekday: "short", day: "numeric", month: "short" };
    time.dateTime = date.toISOString();
    time.textContent = date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
  }
}

document.addEventListener("updated", ({ detail: parts }) => {
  document.title = $("#battles .yours, #turn .asks") ? "● Your turn · Bannerman" : "Bannerman";
  markWhatIsShown();
  if (parts.turn) showDeadlines();
});

document.addEventListener("looked", ({ detail: { panel } }) => {
  markWhatIsShown();
  if (panel) $("#panels").scrollTop = 0;
  if (panel === "chat") {
    $("#to-chat").classList.remove("unread");
    scrollToEnd();
  }
});

on("click", "button[data-panel]", (button) => lookAt({ panel: button.dataset.panel }));
on("click", "[data-battle]", (button) => {
  const panel = look.panel === "war" && button.closest("#battles") ? "war" : "field";
  lookAt({ battle: Number(button.dataset.battle), step: null, panel });
});

addEventListener("unhandledrejection", ({ reason }) => {
  const problem = reason instanceof Refused ? reason.message : "Not done: the table cannot be reached. Try again.";
  toast(problem, { stays: true, failed: true });
});
addEventListener("hashchange", () => location.reload());

if (token) await keepCurrent();
// A link that has been ended must not leave the war on the screen.
const seated = "#seat, #battles, #panels, #turn, #talk, #macros, #composer, #waiting, #toast, #dialog, #offline";
for (const part of all(seated)) part.remove();
document.title = "Bannerman";
document.body.dataset.state = "refused";
