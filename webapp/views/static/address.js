// The link's fragment (s: story, m: model, v: view), and what the browser keeps for the visitor.

export const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function fragmentOf(fields) {
  const given = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
  return given.size ? `#${given}` : "";
}

export function writeAddress(fields, { push = false } = {}) {
  const url = location.pathname + location.search + fragmentOf({ ...readAddress(), ...fields });
  history[push ? "pushState" : "replaceState"](history.state, "", url);
}

/** A JSON value in "localStorage" or "sessionStorage", or only in memory where that is refused. */
export function shelf(storage, name, { persistent = true } = {}) {
  let held = null;
  const attempt = (work) => {
    try {
      return persistent ? work(window[storage]) : null;
    } catch {
      return null;
    }
  };
  return {
    get: () => attempt((store) => JSON.parse(store.getItem(name))) ?? held,
    set(value) {
      held = value;
      attempt((store) => store.setItem(name, JSON.stringify(value)));
    },
  };
}
