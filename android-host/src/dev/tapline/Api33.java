package dev.tapline;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.InputMethod;
import android.app.Activity;
import android.app.Notification;
import android.app.Service;
import android.content.pm.ServiceInfo;
import android.os.Build;
import android.util.Log;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.TextAttribute;
import android.window.OnBackInvokedDispatcher;

import org.json.JSONException;
import org.json.JSONObject;

/** Android 13's additions. */
final class Api33 {
    void clearCache(AccessibilityService service) {
        service.clearCache();
    }

    AccessibilityNodeInfo root(AccessibilityWindowInfo window) {
        return window.getRoot(prefetch());
    }

    AccessibilityNodeInfo child(AccessibilityNodeInfo parent, int index) {
        return parent.getChild(index, prefetch());
    }

    /**
     * In the order of our walk. Without the last flag an app gives up prefetching as soon as the
     * next request arrives, which during a walk is at once, and each node takes a call of its own.
     */
    private int prefetch() {
        return AccessibilityNodeInfo.FLAG_PREFETCH_DESCENDANTS_DEPTH_FIRST
                | AccessibilityNodeInfo.FLAG_PREFETCH_SIBLINGS
                | AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE;
    }

    /** The field that a keyboard would type into. Null if there is none, or it is one of ours. */
    JSONObject editor(AccessibilityService service) {
        InputMethod method = service.getInputMethod();
        EditorInfo editor = method == null ? null : method.getCurrentInputEditorInfo();
        if (editor == null
                || editor.packageName == null
                || editor.packageName.equals(service.getPackageName())) {
            return null;
        }
        return Json.of(
                "package",
                editor.packageName,
                "input_type",
                editor.inputType,
                "ime_options",
                editor.imeOptions);
    }

    boolean performEditorAction(AccessibilityService service, JSONObject args)
            throws JSONException {
        InputMethod.AccessibilityInputConnection connection = connection(service, args);
        if (connection != null) {
            connection.performEditorAction(args.getInt("action"));
        }
        return connection != null;
    }

    /** Null if the editor is no longer the one that the core checked. */
    private InputMethod.AccessibilityInputConnection connection(
            AccessibilityService service, JSONObject args) throws JSONException {
        JSONObject checked = args.getJSONObject("editor");
        JSONObject current = editor(service);
        boolean same =
                current != null
                        && current.getString("package").equals(checked.getString("package"))
                        && current.getInt("input_type") == checked.getInt("input_type");
        return same ? service.getInputMethod().getCurrentInputConnection() : null;
    }

    /** Replaces the editor's whole text. */
    boolean commitText(AccessibilityService service, JSONObject args) throws JSONException {
        InputMethod.AccessibilityInputConnection connection = connection(service, args);
        if (connection == null) {
            return false;
        }
        connection.performContextMenuAction(android.R.id.selectAll);
        connection.commitText(args.getString("text"), 1, new TextAttribute.Builder().build());
        return true;
    }

    void startForeground(Service service, int id, Notification notification) {
        if (Build.VERSION.SDK_INT >= 34 && App.of(service).backgroundMicrophone) {
            try {
                service.startForeground(
                        id,
                        notification,
                        ServiceInfo.FOREGROUND_SERVICE_TYPE_SPECIAL_USE
                                | ServiceInfo.FOREGROUND_SERVICE_TYPE_MICROPHONE);
                return;
            } catch (SecurityException | IllegalStateException refused) {
                Log.w(App.TAG, "No microphone until the app has been opened", refused);
            }
        }
        service.startForeground(
                id,
                notification,
                Build.VERSION.SDK_INT >= 34
                        ? ServiceInfo.FOREGROUND_SERVICE_TYPE_SPECIAL_USE
                        : ServiceInfo.FOREGROUND_SERVICE_TYPE_MANIFEST);
    }

    void onBack(Activity activity, Runnable back) {
        activity.getOnBackInvokedDispatcher()
                .registerOnBackInvokedCallback(OnBackInvokedDispatcher.PRIORITY_DEFAULT, back::run);
    }
}
