// Talking to the server. Every URL is relative, so that the table works under a path.

export const token = location.hash.slice(1);

/** What this page is showing. It goes with every request. */
export const look = { player: "", battle: null, step: null, panel: "field", is_wide: false };

/** The server has answered, and said no. Any other error means that it could not be reached. */
export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let clockOffset = 0;

/** Turns a time on the table's clock, which stops while the server does, into a date. */
export function dateOf(seconds) {
  return new Date(clockOffset + 1000 * seconds);
}

/** `crypto.randomUUID` is missing over plain HTTP. */
export function newId() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export async function ask(route, body, signal = AbortSignal.timeout(90_000)) {
  const response = await fetch(`api/${route}`, {
    method: "POST",
    headers: { "Table-Token": encodeURIComponent(token), "Content-Type": "application/json" },
    body: JSON.stringify({ look, ...body }),
    signal,
  });
  const isJson = response.headers.get("Content-Type") === "application/json";
  if (!response.ok && isJson) throw new Refused(response.status, (await response.json()).error);
  if (response.status === 413) throw new Refused(413, "Not done: this is more than the proxy lets through.");
  if (!response.headers.has("Table-Clock")) throw new Error("Something other than the table has answered.");
  clockOffset = Date.now() - 1000 * response.headers.get("Table-Clock");
  return isJson ? response.json() : response.blob();
}

/** Sends an action until the server has it. Its id makes a repeat do nothing. */
export async function act(route, action) {
  for (;;) {
    try {
      return await ask(route, action);
    } catch (error) {
      if (error instanceof Refused) throw error;
      await pause(1000);
    }
  }
}
