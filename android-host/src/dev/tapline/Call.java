package dev.tapline;

import org.json.JSONObject;

/** One request from the core. */
final class Call {
    final JSONObject args;

    /** Bytes that go back behind the reply's JSON. */
    byte[] attachment = new byte[0];

    Call(JSONObject args) {
        this.args = args;
    }
}
