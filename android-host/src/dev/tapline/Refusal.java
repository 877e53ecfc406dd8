package dev.tapline;

/** A request that cannot be carried out. The core turns the code into words for the owner. */
final class Refusal extends Exception {
    static final String SERVICE_OFF = "service_off";
    static final String SHIZUKU_OFF = "shizuku_off";
    static final String LISTENER_OFF = "listener_off";
    static final String SMS_OFF = "sms_off";
    static final String STALE = "stale";
    static final String UNSUPPORTED = "unsupported";
    static final String NO_APP = "no_app";
    static final String INTERRUPTED = "interrupted";
    static final String TOO_SOON = "too_soon";
    static final String SECURE = "secure";

    private static final long serialVersionUID = 1;

    Refusal(String code) {
        super(code);
    }
}
