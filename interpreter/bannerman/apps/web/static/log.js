// The log of messages and rolls.

import { $, drawn, on } from "./page.js";
import { ask } from "./server.js";

/** Which of the older pages comes next. It is a new object after each restart. */
let older;

export function isLogShown() {
  return $("#scroll").offsetParent !== null;
}

export function scrollToEnd() {
  $("#scroll").scrollTop = $("#scroll").scrollHeight;
}

/** Makes a change at the end of the log, and follows it unless the reader has scrolled back. */
export function atTheEnd(change) {
  const { scrollHeight, scrollTop, clientHeight } = $("#scroll");
  change();
  if (scrollHeight - scrollTop - clientHeight < 80) scrollToEnd();
}

export function addEntries(entries) {
  atTheEnd(() => $("#log").append(drawn(entries.join(""))));
  if (entries.length && !isLogShown()) $("#to-chat")?.classList.add("unread");
}

/** Starts again with the newest page. What is still being sent stays. */
export function restartLog(tab) {
  older = { tab, number: 0, isFetching: false };
  $("#log").replaceChildren(...$("#log").querySelectorAll(".sending"));
  fetchOlder();
}

async function fetchOlder() {
  const asked = older;
  if (asked.isFetching) return;
  asked.isFetching = true;
  const page = await ask("older", { tab: asked.tab, number: asked.number }).catch(() => null);
  asked.isFetching = false;
  if (asked !== older) return;
  $("#older").hidden = page?.more === false;
  if (!page) return;
  const scroll = $("#scroll");
  const fromTheEnd = scroll.scrollHeight - scroll.scrollTop;
  // A screen reader should read out only what is new.
  $("#log").setAttribute("aria-live", "off");
  $("#log").prepend(drawn(page.chat.reverse().join("")));
  setTimeout(() => $("#log").removeAttribute("aria-live"), 500);
  scroll.scrollTop = scroll.scrollHeight - fromTheEnd;
  asked.number += 1;
}

on("click", "#older", fetchOlder);
$("#scroll").addEventListener("scroll", () => {
  if ($("#scroll").scrollTop < 100 && !$("#older").hidden) fetchOlder();
});
