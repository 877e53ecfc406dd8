//! The library as the Java tests load it: all of the real one, and one more function, which runs
//! the phones' conformance suite through JNI and the real host.
#![expect(unsafe_code, reason = "JNI finds functions by name, and Java holds the core as a number")]

use jni::sys::{jboolean, jlong};
use std::ffi::c_void;
use tapline_android::Core;
use tapline_base::Clock;
use tapline_sim::conformance::{self, Typing};

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_tapline_ConformanceTest_check(
    _: *mut c_void,
    _: *mut c_void,
    core: jlong,
) -> jboolean {
    // SAFETY: the test passes the handle that `start` returned.
    let core: &Core = unsafe { &*std::ptr::with_exposed_provenance(core as usize) };
    let check = || -> conformance::Outcome {
        tokio::runtime::Runtime::new()?.block_on(conformance::check(
            core.phone(),
            &Clock::system(),
            Typing::AnyText,
        ))
    };
    check().inspect_err(|broken| eprintln!("conformance: {broken}")).is_ok()
}
