// Calls to our own server, and the pauses between them.

// Lets the server's queue take turns among the pages behind one address. It lasts for this page only.
const VISITOR = Math.random().toString(36).slice(2);

/**
 * Posts to a route under ui/. Rejects with a message that is fit to show.
 * @param {string} route
 * @returns {Promise<any>}
 */
export async function postJson(route, body = {}, headers = {}, signal = undefined) {
  // This file is served from ui/static/VERSION/shared/static/, under whatever prefix the app has.
  const url = new URL(`../../../../${route}`, import.meta.url);
  const request = {
    method: "POST",
    headers: { "Demn-Visitor": VISITOR, ...headers },
    body: JSON.stringify(body),
    signal,
  };
  const [response, answer] = await fetch(url, request)
    .then(async (reply) => [reply, await reply.json()])
    .catch(() => Promise.reject(new Error("The server cannot be reached. Try again.")));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
