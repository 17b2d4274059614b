import { sendWithToken } from "./transport";

export async function request<T>(method: string, path: string): Promise<T> {
  const url = new URL(path, location.origin);
  if (url.origin !== location.origin) throw new Error(`Refusing to call ${url.origin}`);
  const response = await sendWithToken(method, url);
  if (!response.ok) throw new Error(`${method} ${path} failed with ${response.status}`);
  return response.json();
}
