// A web server hangs up on a form that is far too large, so it is refused before it is sent.
addEventListener("change", (event) => {
  const { form, dataset } = event.target;
  if (!dataset?.mostMb) return;
  const fields = [...form.querySelectorAll("[data-most-mb]")];
  const size = fields.flatMap((field) => [...field.files]).reduce((sum, file) => sum + file.size, 0);
  for (const field of fields) field.setCustomValidity("");
  if (size > dataset.mostMb * 2 ** 20) {
    event.target.setCustomValidity(`That is over the limit of ${dataset.mostMb} MB at a time.`);
    event.target.reportValidity();
  } else if (event.target.files.length && form.matches("[data-sends-files]")) {
    form.requestSubmit();
  }
});

// A backup may be far larger than a request can be, so it goes ahead of its form in pieces.
addEventListener("submit", async (event) => {
  const form = event.target;
  const field = form.querySelector("[data-in-pieces]");
  if (!field) return;
  const [file] = field.files;
  const button = form.querySelector("button");
  button.textContent = "Restoring…";
  if (!file) return void (form.elements.sent_ahead.value = "");
  event.preventDefault();
  button.disabled = true;
  for (let at = 0; at < file.size; at += 1e7) {
    button.textContent = `Sending: ${Math.round((100 * at) / file.size)}%`;
    const body = new FormData();
    body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
    body.set("at", at);
    body.set("piece", file.slice(at, at + 1e7), "piece");
    const reply = await fetch(location.href, { method: "POST", body }).catch(() => null);
    if (reply?.status !== 204) {
      button.disabled = false;
      return void (button.textContent = "The file did not arrive. Try again");
    }
  }
  button.textContent = "Restoring…";
  form.elements.sent_ahead.value = "yes";
  field.disabled = true;
  form.submit();
});
