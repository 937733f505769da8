// Calls the engine. The page's own address holds the token, so paths are relative.

export class Unreachable extends Error {}

export async function call(operation, { project = "", signal, ...request } = {}) {
  let response;
  try {
    response = await fetch(`api/${operation}?project=${encodeURIComponent(project)}`, { method: "POST", body: JSON.stringify(request), signal });
  } catch (error) {
    if (signal?.aborted) throw error;
  }
  if (!response || response.status === 401) {
    throw new Unreachable("The dashboard has stopped. Run `brainsyncd ui` and open the new address.");
  }
  const result = await response.json();
  if (!response.ok) throw new Error(result.message);
  return result;
}

// Runs an operation that writes, and fails if any of its files did.
export async function write(operation, request) {
  const result = await call(operation, request);
  const failed = (result.writes ?? []).filter((w) => w.outcome === "failed").map((w) => `\`${w.target.path}\`: ${w.error}`);
  failed.push(...(result.escalations ?? []).map((e) => e.message));
  if (failed.length) throw new Error(failed.join("\n"));
  return result;
}
