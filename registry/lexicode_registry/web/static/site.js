// Conveniences. Every page works without them.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command);
    // A page that is not served over TLS has no clipboard, and leaves the command selected.
    await navigator.clipboard?.writeText(command.textContent);
    button.textContent = navigator.clipboard ? "Copied" : "Selected";
  });
}

// Choosing a language and a part of speech shows their paradigm. Arrow keys go through the choices without that.
for (const select of document.querySelectorAll("select[data-press]")) {
  const button = document.getElementById(select.dataset.press);
  const partners = document.querySelectorAll(`select[data-press="${select.dataset.press}"]`);
  let byKey = false;
  select.addEventListener("keydown", () => (byKey = true));
  select.addEventListener("pointerdown", () => (byKey = false));
  select.addEventListener("change", () => byKey || ![...partners].every((each) => each.value) || button.click());
}

// The server refuses a larger request before any page can put it back.
for (const input of document.querySelectorAll("input[data-most-bytes]")) {
  input.addEventListener("change", () => {
    const tooLarge = input.files[0]?.size > input.dataset.mostBytes;
    input.setCustomValidity(tooLarge ? "This file is larger than 2 MB; send it in parts." : "");
    input.reportValidity();
  });
}
