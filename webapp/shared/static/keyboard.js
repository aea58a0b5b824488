// What a key press means, whatever the layout or input method.

const IME_KEY_CODE = 229; // Safari ends the composition first, and then sends its Enter with this

/**
 * Use it in place of `event.key`. It is "" for a key that an input method has taken. Digits, and
 * letters on a layout that is not Latin, go by their place on the keyboard.
 * @param {KeyboardEvent} event
 */
export function keyOf({ key, code, keyCode, isComposing }) {
  if (isComposing || keyCode === IME_KEY_CODE) return "";
  const place = code.match(/^(?:Digit|Key)(.)$/)?.[1];
  return place && !/^\p{Script=Latin}$/u.test(key) ? place.toLowerCase() : key;
}

/** Does the key's action, if `actions` has one, in place of what the browser would do. */
export function takeKey(event, actions) {
  const action = actions[keyOf(event)];
  if (!action) return;
  event.preventDefault();
  action();
}
