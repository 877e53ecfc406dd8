package dev.tapline;

/** The Rust core. Only Java calls Rust, and only bytes cross: JNI's own strings mangle emoji. */
final class Native {
    private Native() {}

    /** Returns the handle that the other calls take. */
    static native long start(byte[] setup);

    static native void stop(long core);

    static native void push(long core, byte[] frame);

    /** Blocks until there is a request. Null once the core has stopped. */
    static native byte[] poll(long core);
}
