// Calls to the HTTP API. Addresses are relative, so that a proxy may serve it under a path.

import { update } from "../components/dom.js";
import { notice } from "../components/layout.js";

const POLL_MILLISECONDS = 1000;

export const setToken = (token) => sessionStorage.setItem("token", token);

/** A path with a query, which leaves out what the user left blank. */
export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const jobPath = (id) => `jobs/${encodeURIComponent(id)}`;

/** Resolves to the answer's JSON, or rejects with the API's message and `status`. */
export function call(method, path, { json, file, onProgress } = {}) {
  // XMLHttpRequest, since fetch cannot report an upload's progress.
  const request = new XMLHttpRequest();
  const token = sessionStorage.getItem("token");
  request.open(method, path);
  request.responseType = "json";
  request.setRequestHeader("Content-Type", json ? "application/json" : "application/octet-stream");
  if (token) request.setRequestHeader("Authorization", `Bearer ${token}`);
  request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
  return new Promise((resolve, reject) => {
    request.onerror = () =>
      reject(new Error("The API does not answer. Is tilesweep still running?"));
    request.onload = () => {
      const { status, response } = request;
      if (status < 400) return resolve(response);
      if (status === 401) dispatchEvent(new Event("unauthorized"));
      reject(
        Object.assign(new Error(response?.message ?? `The API answered ${status}.`), { status }),
      );
    };
    request.send(json ? JSON.stringify(json) : file);
  });
}

/** Runs `action`, and shows in `slot` why it failed if it does. */
export async function reportTo(slot, action) {
  try {
    await action();
    update(slot);
  } catch (error) {
    update(slot, notice("error", error.message));
  }
}

/** Runs `refresh` now and then for as long as `slot`, which shows its faults, is on the page. */
export async function poll(slot, refresh) {
  do {
    await reportTo(slot, refresh);
    do await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    while (document.hidden);
  } while (slot.isConnected);
}
