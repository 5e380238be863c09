//! Native tests of the readers: examples from the specifications, and properties over seeded inputs.

mod alias;
mod challenge;
mod envelope;
mod header;
mod method;
mod mirror;
mod properties;
mod revision;
mod sse;
mod text;

use fastrand::Rng;

/// Runs `check` with the seeds `0..count`, and names the one that fails.
fn for_seeds(count: u64, check: fn(&mut Rng)) {
    for seed in 0..count {
        assert!(std::panic::catch_unwind(|| check(&mut Rng::with_seed(seed))).is_ok(), "with seed {seed}");
    }
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// Up to `most` of `words` in a row. Uniform bytes would rarely get past a reader's first step.
fn phrase(rng: &mut Rng, words: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, words)).collect()
}

/// Overwrites a few bytes with any others.
fn damaged(rng: &mut Rng, text: String) -> Vec<u8> {
    let mut bytes = text.into_bytes();
    for _ in 0..rng.usize(..3).min(bytes.len()) {
        let at = rng.usize(..bytes.len());
        bytes[at] = rng.u8(..);
    }
    bytes
}

/// JSON that nests up to `depth` levels, whose keys and strings are among `words`.
fn any_json(rng: &mut Rng, words: &[&str], depth: u8) -> serde_json::Value {
    match rng.u8(..if depth == 0 { 5 } else { 14 }) {
        0 => serde_json::Value::Null,
        1 => rng.i16(..).into(),
        2..=4 => pick(rng, words).into(),
        5 => (0..rng.usize(..3)).map(|_| any_json(rng, words, depth - 1)).collect(),
        _ => (0..rng.usize(..5)).map(|_| (pick(rng, words), any_json(rng, words, depth - 1))).collect(),
    }
}
