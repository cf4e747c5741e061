// The chat box, with completion and history.

import { $, all, element, on } from "./page.js";
import { currentLook, say } from "./sending.js";
import { ask } from "./server.js";

const box = $("#chat");
const list = $("#suggestions");
const history = JSON.parse(sessionStorage.getItem("history") ?? "[]");

let back = 0;
let suggestions = [];
let chosen = -1;
let timer;

function setText(text) {
  box.value = text;
  keepText();
}

/** What is being typed survives a reload. */
function keepText() {
  sessionStorage.setItem("typing", box.value);
  box.rows = Math.min(5, box.value.split("\n").length);
}

function suggest(found) {
  clearTimeout(timer);
  suggestions = found;
  const items = found.map(({ text, description }, index) => {
    const item = element("li", "", element("code", "", text), element("span", "hint", description));
    item.id = `suggestion-${index}`;
    item.setAttribute("role", "option");
    return item;
  });
  list.replaceChildren(...items);
  list.hidden = !found.length;
  choose(-1);
}

function choose(index) {
  chosen = index;
  for (const item of list.children) item.setAttribute("aria-selected", item === list.children[index]);
  box.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  list.children[index]?.scrollIntoView({ block: "nearest" });
}

async function complete() {
  const typed = box.value;
  const text = typed.slice(0, box.selectionStart);
  const found = text.trim() ? await ask("complete", { look: currentLook(), text }).catch(() => []) : [];
  if (box.value === typed && document.activeElement === box) suggest(found);
}

function accept({ text, replaces }) {
  // The server counts characters, and a string's length counts some of them twice.
  const before = [...box.value.slice(0, box.selectionStart)];
  box.setRangeText(`${text} `, before.slice(0, before.length - replaces).join("").length, box.selectionStart, "end");
  keepText();
  suggest([]);
  complete();
}

async function sendText() {
  const text = box.value.trim();
  if (!text) return;
  history.push(text);
  sessionStorage.setItem("history", JSON.stringify(history.slice(-50)));
  back = 0;
  suggest([]);
  setText("");
  const isDone = await say(text);
  setText(isDone || box.value ? box.value : text);
}

function onArrow(step, event) {
  if (suggestions.length) {
    choose((Math.max(chosen, step < 0 ? 0 : -1) + step + suggestions.length) % suggestions.length);
  } else if (box.value === (history[history.length - back] ?? "")) {
    back = Math.max(0, Math.min(history.length, back - step));
    setText(history[history.length - back] ?? "");
  } else {
    return;
  }
  event.preventDefault();
}

box.addEventListener("keydown", (event) => {
  const { key, shiftKey, isComposing } = event;
  if (isComposing || shiftKey) return;
  if (key === "ArrowUp" || key === "ArrowDown") onArrow(key === "ArrowUp" ? -1 : 1, event);
  if (key === "Escape") suggest([]);
  if (key === "Enter" || (key === "Tab" && suggestions.length)) {
    event.preventDefault();
    if (key === "Enter" && chosen < 0) sendText();
    else accept(suggestions[Math.max(chosen, 0)]);
  }
});

box.addEventListener("input", () => {
  keepText();
  suggest([]);
  timer = setTimeout(complete, 200);
});

box.addEventListener("blur", () => suggest([]));

// It is not `click`, as the box must keep the focus.
on("mousedown", "#suggestions li", (item, event) => {
  event.preventDefault();
  accept(suggestions[all("li", list).indexOf(item)]);
});

on("submit", "#composer", (_, event) => {
  event.preventDefault();
  sendText();
});

setText(sessionStorage.getItem("typing") ?? "");
