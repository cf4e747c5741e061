// Sending statements, and showing what came of them. Every tap and form ends up here.

import { lookAt, shownBattle } from "./live.js";
import { atTheEnd, isLogShown, scrollToEnd } from "./log.js";
import { $, all, clearToast, dialog, drawn, element, isSure, on, toast } from "./page.js";
import { act, look, newId, Refused, token } from "./server.js";

// A round can be played between the two halves of a double tap, and the second would then count for the next.
const DOUBLE_TAP = 600;

/** Where this link's unanswered statements are kept, so that they outlast the page. */
const KEPT = `waiting ${token.slice(0, 6)}`;

/** The statement of the last button that was pressed, until it has been answered or something else is sent. */
let justSent = null;
/** The answer to the latest action. Each waits for the one before, or Ready could overtake an order. */
let latest = Promise.resolve();

function markButtons() {
  for (const button of all("[data-say]")) button.setAttribute("aria-disabled", button.dataset.say === justSent?.text);
}

/** Lists what has had no answer yet, for a phone, where the log is out of sight. */
function showWaiting() {
  const waiting = all(".sending .sent").map((each) => each.cloneNode(true));
  $("#waiting").replaceChildren(...(waiting.length ? [element("strong", "", "Waiting to send"), ...waiting] : []));
}

export function currentLook() {
  return { ...look, battle: shownBattle };
}

const kept = () => JSON.parse(localStorage.getItem(KEPT) ?? "[]");

/** Keeps an action under its id, or with no `waiting` forgets it. */
function keep(id, ...waiting) {
  localStorage.setItem(KEPT, JSON.stringify([...kept().filter(({ action }) => action.id !== id), ...waiting]));
}

function sendWhatWasKept() {
  for (const { action, shownAs } of kept()) send("say", action, shownAs);
}

async function answerTo(route, body) {
  const answers = {};
  for (;;) {
    const answer = await act(route, { answers, ...body });
    if (!answer.query) return answer;
    const content = drawn(answer.query);
    const form = $("form", content);
    if (!(await dialog(content))) throw new Refused(0, "Not sent, as its question was not answered.");
    answers[form.dataset.prompt] = form.elements.answer.value;
  }
}

/** Sends an action, which the log shows as `shownAs`. Its answer goes there too, and `into` if that is given. */
export async function send(route, body, shownAs, into) {
  const entry = element("article", "entry mine sending", element("code", "sent", shownAs));
  $("#log").append(entry);
  scrollToEnd();
  clearToast();
  showWaiting();
  justSent = null;
  markButtons();
  const action = { id: newId(), look: currentLook(), ...body };
  if (route === "say") keep(action.id, { action, shownAs });
  latest = latest.then(() => answerTo(route, action)).catch((error) => ({ failed: true, problem: error.message }));
  const { html, failed, opened, problem, result, statement = shownAs } = await latest;
  keep(action.id);
  const answer = () => element("div", "answer", problem ?? drawn(html));
  entry.className = `entry mine ${failed ? "failed" : ""}`;
  $(".sent", entry).textContent = statement;
  showWaiting();
  atTheEnd(() => entry.append(answer()));
  if (into) {
    into.replaceChildren(html || problem ? answer() : "Done.");
  } else if (!isLogShown()) {
    const content = element("div", "", element("code", "sent", statement), drawn(result), answer());
    toast(content, {
      failed,
      stays: failed || Boolean($("button, table", content)) || content.textContent.length > 200,
    });
  }
  if (opened) lookAt({ battle: opened, step: null, panel: "field" });
  return !failed;
}

/** Sends text in the turn that the page shows, so that the server can refuse it if that is over. */
export function say(text, offer = {}, into = null) {
  const turns = JSON.parse($("#turns").value);
  const lines = text.trim().split("\n");
  const shownAs = lines.length > 6 ? [...lines.slice(0, 5), `… and ${lines.length - 5} more lines`] : lines;
  return send("say", { turns, ...offer, text }, shownAs.join("\n"), into);
}

/** Catches the second half of a double tap, as another button may have moved under the finger by then. */
function shield({ clientX, clientY }) {
  const cover = element("div", "shield");
  Object.assign(cover.style, { left: `${clientX}px`, top: `${clientY}px` });
  // A phone moves a tap to the nearest thing that listens for one.
  cover.addEventListener("mousedown", (event) => event.preventDefault());
  document.body.append(cover);
  setTimeout(() => cover.remove(), DOUBLE_TAP);
}

on("click", "[data-say]", async (button, event) => {
  if (event.detail) shield(event);
  const text = button.dataset.say;
  // The turn is taken now, as it may pass while the question is on the screen.
  const offer = { turns: JSON.parse($("#turns").value), ...JSON.parse(button.dataset.offer ?? "{}") };
  if (text === justSent?.text || !(await isSure(button))) return;
  button.dispatchEvent(new Event("said", { bubbles: true }));
  const answered = say(text, offer);
  const pressed = { text };
  justSent = pressed;
  markButtons();
  await answered;
  setTimeout(() => {
    if (justSent === pressed) justSent = null;
    markButtons();
  }, DOUBLE_TAP);
});

const forQuotes = (text) => text.replace(/["“”„]/g, "'");

function statementOf(form) {
  const pieces = all("[name]", form).flatMap(({ value, dataset: { before = "", after = "" } }) => {
    const text = after === '"' ? forQuotes(value.trim()) : value.trim();
    return text ? [before + text + after] : [];
  });
  return (form.dataset.start + pieces.join(form.dataset.join)).trim();
}

on("input", "form[data-start]", (form) => {
  $("code", form).textContent = statementOf(form);
});

on("submit", "form[data-start]", async (form, event) => {
  event.preventDefault();
  const button = $("button", form);
  const name = form.getAttribute("name");
  const [text, turns] = [statementOf(form), JSON.parse($("#turns").value)];
  if (!(await isSure($("option[data-ask]:checked", form), text))) return;
  form.closest("dialog")?.close();
  form.dispatchEvent(new Event("said", { bubbles: true }));
  button.disabled = true;
  // Only the server can tell a formula from words, so it writes a macro's call.
  const call = { text: form.dataset.start, fields: Object.fromEntries(new FormData(form)), turns };
  const isDone = await (name === "macro" ? send("say", call, text) : say(text, { turns }));
  setTimeout(() => (button.disabled = false), DOUBLE_TAP);
  // The form may have been drawn again meanwhile.
  if (isDone) document.forms[name]?.reset();
});

on("reset", "form[data-start]", (form) => $("code", form).replaceChildren());
on("click", "[data-dialog]", (button) => dialog(button.nextElementSibling.content.cloneNode(true)));
document.addEventListener("updated", markButtons);
document.addEventListener("updated", sendWhatWasKept, { once: true });
