package dev.tapline;

import android.app.Activity;
import android.app.AlertDialog;
import android.view.View;
import android.view.WindowManager;
import android.widget.EditText;
import android.widget.TextView;

import org.json.JSONObject;

/** Takes the owner's PIN. It is native, so that the PIN passes through no page and no socket. */
final class PinDialog {
    private PinDialog() {}

    /** False if the app is not open. */
    static boolean show(App app, JSONObject texts) {
        Activity activity = app.console;
        if (activity == null) {
            return false;
        }
        View content = View.inflate(activity, R.layout.pin, null);
        content.<TextView>findViewById(R.id.text).setText(texts.optString("warning"));
        EditText field = content.findViewById(R.id.pin);
        field.setHint(texts.optString("hint"));
        AlertDialog dialog =
                new AlertDialog.Builder(activity)
                        .setTitle(texts.optString("title"))
                        .setView(content)
                        .setNegativeButton(android.R.string.cancel, null)
                        .setPositiveButton(
                                texts.optString("confirm"),
                                (shown, button) ->
                                        app.bridge.report(
                                                "pin_entered", "pin", field.getText().toString()))
                        .setOnDismissListener(shown -> field.getText().clear())
                        .create();
        dialog.getWindow().addFlags(WindowManager.LayoutParams.FLAG_SECURE);
        dialog.show();
        return true;
    }
}
