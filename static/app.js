// Every page works without this script; it only makes them quicker to use.
"use strict";

for (const button of document.querySelectorAll("[data-copy]")) {
  const source = document.getElementById(button.dataset.copy);
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  });
}

// A second click would replace the reply to the first, and with it a secret
// that is shown only once.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 5000);
});

document.querySelector("[aria-invalid=true]")?.focus();

// Replaces what an element holds with a part that the server renders. Only the
// latest answer counts, and a failure leaves what was there.
const latest = new WeakMap();
async function renew(element, address, options) {
  const turn = Symbol();
  latest.set(element, turn);
  try {
    const response = await fetch(address, { ...options, redirect: "error" });
    const html = await response.text();
    if (response.ok && latest.get(element) === turn) element.innerHTML = html;
  } catch {
    // The next edit or tick tries again.
  }
}

// An element with data-preview shows what that address makes of its form as it
// is edited. It is inside the form, or names it with data-form.
for (const preview of document.querySelectorAll("[data-preview]")) {
  const form = preview.closest("form") ?? document.getElementById(preview.dataset.form);
  let timer;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    const body = new URLSearchParams(new FormData(form));
    timer = setTimeout(() => renew(preview, preview.dataset.preview, { method: "POST", body }), 200);
  });
}

// An element with data-refresh is read again from that address while the page is in view.
for (const live of document.querySelectorAll("[data-refresh]")) {
  setInterval(() => {
    if (!document.hidden && !live.contains(document.activeElement)) renew(live, live.dataset.refresh);
  }, 3000);
}
