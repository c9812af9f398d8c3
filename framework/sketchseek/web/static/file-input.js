/** Take a file that is dropped on a view, pasted while it shows, or chosen with its button. */
export function acceptFiles(view, { open, file: input, problem }, maxBytes, onFile) {
  function take([file]) {
    if (!file) return;
    const megabytes = (bytes) => `${Math.ceil(bytes / 1e6)} MB`;
    const tooLarge = `${file.name}: has ${megabytes(file.size)}; the limit is ${megabytes(maxBytes)}`;
    problem.textContent = file.size > maxBytes ? tooLarge : "";
    if (file.size <= maxBytes) onFile(file);
  }

  open.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    take(input.files);
    input.value = "";
  });
  document.addEventListener("paste", (event) => view.hidden || take(event.clipboardData.files));
  document.addEventListener("dragover", () => view.classList.toggle("dropping", !view.hidden));
  document.addEventListener("dragleave", () => view.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    view.classList.remove("dropping");
    if (!view.hidden) take(event.dataTransfer.files);
  });
}

/** A browser would open a dropped file in place of the page, and lose what was drawn. */
export function keepPageOnDrop() {
  for (const type of ["dragover", "drop"]) {
    document.addEventListener(type, (event) => {
      if (event.dataTransfer.types.includes("Files")) event.preventDefault();
    });
  }
}

/** An address for showing a file. Only the last one made stays valid. */
export function previewer() {
  let address = null;
  return (file) => {
    if (address) URL.revokeObjectURL(address);
    return (address = URL.createObjectURL(file));
  };
}
