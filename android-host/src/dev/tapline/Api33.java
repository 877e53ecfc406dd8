package dev.tapline;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.InputMethod;
import android.app.Activity;
import android.app.Notification;
import android.app.Service;
import android.content.pm.ServiceInfo;
import android.os.Build;
import android.util.Log;
import android.window.OnBackInvokedDispatcher;

/** Android 13's additions. */
final class Api33 {
    void clearCache(AccessibilityService service) {
        service.clearCache();
    }

    /** Replaces the focused editor's text as a keyboard would. False if there is no editor. */
    boolean commitText(AccessibilityService service, String text) {
        InputMethod method = service.getInputMethod();
        InputMethod.AccessibilityInputConnection editor =
                method == null ? null : method.getCurrentInputConnection();
        if (editor == null) {
            return false;
        }
        editor.performContextMenuAction(android.R.id.selectAll);
        editor.commitText(text, 1, null);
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
