// Keeping the page current, by long polling.

import { addEntries, restartLog } from "./log.js";
import { $, replace } from "./page.js";
import { ask, look, newId, pause, Refused } from "./server.js";

const LONGEST_POLL = 40_000;
// A browser allows six connections to a host, so a hidden tab only asks now and then, for the sake of its title.
const WHILE_HIDDEN = 20_000;

const tab = newId();
let seen = 0;
let interruption = new AbortController();

/** The battle that the page shows. */
export let shownBattle = null;

/** Changes what the page shows. */
export function lookAt(changes) {
  Object.assign(look, changes);
  interruption.abort();
  document.dispatchEvent(new CustomEvent("looked", { detail: changes }));
}

function apply(update) {
  if (update.number === 1) restartLog(tab);
  [seen, shownBattle] = [update.number, update.battle];
  for (const [id, html] of Object.entries(update.parts)) replace($(`#${id}`), html);
  addEntries(update.chat);
  document.body.dataset.state = "open";
  document.dispatchEvent(new CustomEvent("updated", { detail: update.parts }));
}

function rest(milliseconds) {
  const interrupted = new Promise((resolve) => interruption.signal.addEventListener("abort", resolve));
  return Promise.race([pause(milliseconds), interrupted]);
}

/** Polls until the link is refused. */
export async function keepCurrent() {
  for (;;) {
    interruption = new AbortController();
    const { signal } = interruption;
    const isOffline = !$("#offline").hidden;
    const timer = setTimeout(() => interruption.abort("timeout"), LONGEST_POLL);
    try {
      const update = await ask("poll", { tab, seen, waits: !document.hidden && !isOffline }, signal);
      $("#offline").hidden = true;
      if (update?.number) apply(update);
      else if (update) seen = 0;
      if (document.hidden && seen) await rest(WHILE_HIDDEN);
    } catch (error) {
      if (error.status === 401 || error.message.startsWith("This link")) return;
      if (error.status === 422 && look.player) look.player = "";
      if (error instanceof Refused) $("#trouble").textContent = error.message;
      else if (!signal.aborted || signal.reason === "timeout") $("#offline").hidden = false;
      if (error instanceof Refused) seen = 0;
      if (!signal.aborted) await rest(error instanceof Refused ? 3000 : 1000);
    } finally {
      clearTimeout(timer);
    }
  }
}

document.addEventListener("visibilitychange", () => interruption.abort());
addEventListener("online", () => interruption.abort());
