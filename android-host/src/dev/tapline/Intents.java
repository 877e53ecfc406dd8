package dev.tapline;

import android.content.Intent;
import android.net.Uri;

import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

import java.util.ArrayList;
import java.util.Iterator;

/** Reads an intent as {@code crates/phone/src/intent.rs} writes it. */
final class Intents {
    private Intents() {}

    static Intent of(JSONObject given) throws JSONException {
        String data = textOrNull(given, "data");
        Intent intent =
                new Intent(given.getString("action"))
                        .setDataAndType(
                                data == null ? null : Uri.parse(data), textOrNull(given, "mime"))
                        .setPackage(textOrNull(given, "package"));
        JSONObject extras = given.getJSONObject("extras");
        for (Iterator<String> names = extras.keys(); names.hasNext(); ) {
            String name = names.next();
            put(intent, name, extras.getJSONObject(name));
        }
        return intent;
    }

    private static void put(Intent intent, String name, JSONObject extra) throws JSONException {
        switch (extra.getString("type")) {
            case "flag":
                intent.putExtra(name, extra.getBoolean("value"));
                break;
            case "int":
                intent.putExtra(name, extra.getInt("value"));
                break;
            case "long":
                intent.putExtra(name, extra.getLong("value"));
                break;
            case "ints":
                intent.putIntegerArrayListExtra(name, ints(extra.getJSONArray("value")));
                break;
            default:
                intent.putExtra(name, extra.getString("value"));
                break;
        }
    }

    private static ArrayList<Integer> ints(JSONArray given) throws JSONException {
        ArrayList<Integer> numbers = new ArrayList<>();
        for (int i = 0; i < given.length(); i++) {
            numbers.add(given.getInt(i));
        }
        return numbers;
    }

    private static String textOrNull(JSONObject object, String name) throws JSONException {
        return object.isNull(name) ? null : object.getString(name);
    }
}
