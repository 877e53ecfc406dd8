package dev.tapline;

import android.graphics.Rect;

import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

final class Json {
    private Json() {}

    /** An object from alternating names and values. Null values are left out. */
    static JSONObject of(Object... pairs) {
        JSONObject object = new JSONObject();
        try {
            for (int i = 0; i < pairs.length; i += 2) {
                Object value = pairs[i + 1];
                object.put(
                        (String) pairs[i],
                        value instanceof CharSequence ? value.toString() : value);
            }
        } catch (JSONException notANumber) {
            throw new IllegalArgumentException(notANumber);
        }
        return object;
    }

    static JSONArray rect(Rect rect) {
        return new JSONArray().put(rect.left).put(rect.top).put(rect.right).put(rect.bottom);
    }
}
