// Single-key shortcuts.

/** `actionOf` gives what a key does, if anything. Typing, dialogs and the browser's shortcuts are left alone. */
export function onKeys(signal, actionOf) {
  function listener(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const action = !event.target.closest("input:not([type=file]), textarea, select, dialog") && actionOf(event.key);
    if (!action) return;
    event.preventDefault();
    action();
  }
  document.addEventListener("keydown", listener, { signal });
}
