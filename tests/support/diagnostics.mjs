// A diagnostics hook that keeps what it is given.

export function recordDiagnostics() {
  const events = [];
  return {
    events,
    onDiagnostic: (event) => void events.push(event),
    ofType: (type) => events.filter((event) => event.type === type),
  };
}
