//! Gives src/host/host.js to wasm-bindgen as `inline_js`, which takes a literal only.
//!
//! With `module`, wasm-bindgen also copies the dependencies of the package.json beside this file into its output.
//! worker-build fails on that, for everyone who depends on this crate by path or by git.

use std::{env, error::Error, fs, path::Path};

const HOST: &str = "src/host/host.js";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={HOST}");
    let script = fs::read_to_string(HOST)?;
    let block = format!(r#"#[wasm_bindgen(inline_js = {script:?})] extern "C" {{ $($item)* }}"#);
    let definition = format!("macro_rules! from_host_js {{ ($($item:tt)*) => {{ {block} }} }}");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("host.rs"), definition)?)
}
