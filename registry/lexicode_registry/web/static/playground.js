// Shows the tokens as the text is typed, and keeps the address in step. Without this script the form does the same.
const form = document.querySelector("#typed");
const output = document.querySelector("#tokens");
let timer, pending;

async function refresh() {
  pending?.abort();
  pending = new AbortController();
  try {
    const body = new URLSearchParams([...new FormData(form), ["live", "yes"]]);
    const response = await fetch(form.getAttribute("action"), { method: "POST", body, signal: pending.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const tokens = page.querySelector("#tokens[data-address]");
    for (const fault of form.querySelectorAll("[role=alert]")) fault.remove();
    output.replaceChildren(...(tokens?.childNodes ?? page.querySelectorAll("[role=alert]")));
    if (tokens) history.replaceState(null, "", tokens.dataset.address);
  } catch (error) {
    if (error.name !== "AbortError") output.textContent = "The registry does not answer. Type again to retry.";
  }
  awaitTable();
}

function schedule(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(refresh, milliseconds);
}

function awaitTable() {
  if (output.querySelector("#compiling")) schedule(1500);
}

form.addEventListener("input", () => schedule(150));
awaitTable();
