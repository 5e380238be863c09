// Promises that nobody has to await.

export const ignore = () => {};

/** A call that nobody awaits must not end the process when it fails. */
export function handled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(ignore);
  return promise;
}
