//! Linux maps code 64 KB at a time, and the 0.4 MB that heartbeats run would be scattered over 6 MB.
//! So the linker is asked to put those functions side by side. A name that is out of date is ignored.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=idle.ld");
    let is = |variable, value| env::var(variable).is_ok_and(|set| set == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("PROFILE", "release") {
        println!("cargo::rustc-link-arg-bins=-T{}/idle.ld", env!("CARGO_MANIFEST_DIR"));
    }
}
