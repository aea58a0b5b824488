// The entry point of every component. Streamlit gets this file as text, so it imports nothing by path.

const lives = new WeakMap();

/** Mounts a feature's main.js once, although Streamlit calls this on every change of data or theme. */
export default function ({ parentElement, data }) {
  if (!lives.has(parentElement)) {
    const life = new AbortController();
    const root = Object.assign(document.createElement("div"), { className: "demn" });
    life.signal.addEventListener("abort", () => root.remove());
    lives.set(parentElement, life);
    parentElement.append(root);
    import(new URL(data.module, document.baseURI).href).then(({ mount }) => {
      if (!life.signal.aborted) mount(root, data.props, life.signal);
    });
  }
  return () => {
    lives.get(parentElement)?.abort();
    lives.delete(parentElement);
  };
}
