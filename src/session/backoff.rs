//! How long to wait before trying again.

use crate::host::random;

const FIRST_MS: f64 = 200.0;
const MAX_DOUBLINGS: u32 = 7;

/// Half to all of 200 ms, 400 ms and so on up to 25.6 s. The jitter keeps many clients from coming back together.
pub fn backoff(earlier_waits: u32) -> f64 {
    let ceiling = FIRST_MS * f64::from(1u32 << earlier_waits.min(MAX_DOUBLINGS));
    f64::from((ceiling * (0.5 + random() / 2.0)) as u32)
}
