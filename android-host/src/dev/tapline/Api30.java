package dev.tapline;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.ScreenshotResult;
import android.accessibilityservice.GestureDescription;
import android.app.ActivityManager;
import android.app.ApplicationExitInfo;
import android.app.role.RoleManager;
import android.content.Context;
import android.graphics.Bitmap;
import android.graphics.Insets;
import android.hardware.HardwareBuffer;
import android.os.Environment;
import android.view.View;
import android.view.WindowInsets;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityWindowInfo;

import org.json.JSONObject;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Android 11's additions. */
final class Api30 {
    private static final long SCREENSHOT_LIMIT_S = 5;

    List<AccessibilityWindowInfo> windows(AccessibilityService service, int display) {
        return service.getWindowsOnAllDisplays().get(display, Collections.emptyList());
    }

    void aim(GestureDescription.Builder gesture, int display) {
        gesture.setDisplayId(display);
    }

    CharSequence state(AccessibilityNodeInfo node) {
        return node.getStateDescription();
    }

    boolean pressEnter(AccessibilityNodeInfo field) {
        // TextView reports success for an unfocused field while doing nothing.
        return field.isFocused()
                && field.performAction(AccessibilityAction.ACTION_IME_ENTER.getId());
    }

    boolean isAssistant(Context context) {
        return context.getSystemService(RoleManager.class).isRoleHeld(RoleManager.ROLE_ASSISTANT);
    }

    /** Null if the app's own process has never ended. The WebView's processes are listed too. */
    JSONObject lastExit(Context context) {
        ActivityManager manager = context.getSystemService(ActivityManager.class);
        for (ApplicationExitInfo exit : manager.getHistoricalProcessExitReasons(null, 0, 0)) {
            if (context.getPackageName().equals(exit.getProcessName())) {
                return Json.of(
                        "reason",
                        exit.getReason(),
                        "status",
                        exit.getStatus(),
                        "at",
                        exit.getTimestamp());
            }
        }
        return null;
    }

    boolean hasAllFiles() {
        return Environment.isExternalStorageManager();
    }

    /** Android 16 draws every app under the system's bars and the keyboard. */
    void padByInsets(View view) {
        view.setOnApplyWindowInsetsListener(
                (padded, all) -> {
                    Insets insets =
                            all.getInsets(
                                    WindowInsets.Type.systemBars()
                                            | WindowInsets.Type.displayCutout()
                                            | WindowInsets.Type.ime());
                    padded.setPadding(insets.left, insets.top, insets.right, insets.bottom);
                    return WindowInsets.CONSUMED;
                });
    }

    Bitmap screenshot(AccessibilityService service, int display) throws Exception {
        CompletableFuture<Object> taken = new CompletableFuture<>();
        service.takeScreenshot(
                display,
                Runnable::run,
                new AccessibilityService.TakeScreenshotCallback() {
                    @Override
                    public void onSuccess(ScreenshotResult result) {
                        taken.complete(result);
                    }

                    @Override
                    public void onFailure(int code) {
                        taken.complete(code);
                    }
                });
        Object outcome = taken.get(SCREENSHOT_LIMIT_S, TimeUnit.SECONDS);
        if (outcome.equals(AccessibilityService.ERROR_TAKE_SCREENSHOT_INTERVAL_TIME_SHORT)) {
            throw new Refusal(Refusal.TOO_SOON);
        } else if (outcome.equals(AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW)) {
            throw new Refusal(Refusal.SECURE);
        } else if (outcome instanceof Integer) {
            throw new IOException("screenshot error " + outcome);
        }
        ScreenshotResult result = (ScreenshotResult) outcome;
        try (HardwareBuffer buffer = result.getHardwareBuffer()) {
            Bitmap wrapped = Bitmap.wrapHardwareBuffer(buffer, result.getColorSpace());
            if (wrapped == null) {
                throw new IOException("the screenshot has no pixels");
            }
            Bitmap pixels = wrapped.copy(Bitmap.Config.ARGB_8888, false);
            wrapped.recycle();
            return pixels;
        }
    }
}
