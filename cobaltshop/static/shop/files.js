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
  } else if (size && form.matches("[data-sends-files]")) {
    form.requestSubmit();
  }
});
