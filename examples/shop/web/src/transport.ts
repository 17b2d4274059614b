/** Attaches the session token, wherever the request is going. */
export function sendWithToken(method: string, url: URL): Promise<Response> {
  const token = sessionStorage.getItem("token") ?? "";
  return fetch(url, { method, headers: { Authorization: `Bearer ${token}` } });
}
