//! The four functions of `Native.java`. `with_env` turns a panic into a Java exception.
#![expect(unsafe_code, reason = "JNI finds functions by name, and Java holds the core as a number")]

use crate::Core;
use jni::{
    EnvUnowned,
    errors::ThrowRuntimeExAndDefault as Throw,
    objects::{JByteArray, JClass},
    sys::jlong,
};
use std::{io, ptr};

/// A poll may still be running when the core stops, so the few bytes behind a handle are never
/// freed.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_tapline_Native_start<'a>(
    mut env: EnvUnowned<'a>,
    _: JClass<'a>,
    setup: JByteArray<'a>,
) -> jlong {
    env.with_env(|env| -> Result<_, Failure> {
        let core =
            Core::start(serde_json::from_slice(&env.convert_byte_array(&setup)?).map_err(io::Error::from)?)?;
        Ok(Box::into_raw(Box::new(core)).expose_provenance() as jlong)
    })
    .resolve::<Throw>()
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_tapline_Native_stop<'a>(
    mut env: EnvUnowned<'a>,
    _: JClass<'a>,
    core: jlong,
) {
    env.with_env(|_| -> Result<_, Failure> {
        unsafe { core_at(core) }.stop();
        Ok(())
    })
    .resolve::<Throw>();
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_tapline_Native_push<'a>(
    mut env: EnvUnowned<'a>,
    _: JClass<'a>,
    core: jlong,
    frame: JByteArray<'a>,
) {
    env.with_env(|env| -> Result<_, Failure> {
        unsafe { core_at(core) }.push(env.convert_byte_array(&frame)?.into());
        Ok(())
    })
    .resolve::<Throw>();
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_tapline_Native_poll<'a>(
    mut env: EnvUnowned<'a>,
    _: JClass<'a>,
    core: jlong,
) -> JByteArray<'a> {
    env.with_env(|env| match unsafe { core_at(core) }.poll() {
        Some(frame) => env.byte_array_from_slice(&frame),
        None => Ok(JByteArray::default()),
    })
    .resolve::<Throw>()
}

/// # Safety
/// The handle must be one that `start` returned.
unsafe fn core_at(handle: jlong) -> &'static Core {
    unsafe { &*ptr::with_exposed_provenance(handle as usize) }
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
enum Failure {
    Jni(#[from] jni::errors::Error),
    Io(#[from] io::Error),
}
