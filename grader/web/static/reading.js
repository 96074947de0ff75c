// Shows how each answer is read as it is typed. The form works without this.
"use strict";

const form = document.querySelector("form[data-reading]");

for (const field of form.querySelectorAll("[name^='answer-']")) {
  const output = document.getElementById(`${field.id}-reading`);
  let timer;
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => show(field, output), 300);
  });
}

async function show(field, output) {
  const typed = field.value;
  const body = new URLSearchParams({ csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value, [field.name]: typed });
  // With no reply there is no reading, which is better than that of earlier text.
  const readings = await fetch(form.dataset.reading, { method: "POST", body })
    .then((reply) => reply.json())
    .catch(() => ({}));
  if (field.value !== typed) return;
  const reading = readings[field.name] ?? { text: "", readable: true };
  output.textContent = reading.text;
  field.setAttribute("aria-invalid", String(!reading.readable));
}
