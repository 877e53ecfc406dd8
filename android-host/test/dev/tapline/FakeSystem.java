package dev.tapline;

import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.GestureResultCallback;
import android.accessibilityservice.GestureDescription;
import android.accessibilityservice.GestureDescription.StrokeDescription;
import android.graphics.Rect;
import android.os.Environment;
import android.os.Handler;
import android.os.Looper;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;

import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowAccessibilityService;
import org.robolectric.shadows.ShadowAccessibilityWindowInfo;
import org.robolectric.shadows.ShadowEnvironment;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Android's side of the accessibility service: it shows a test's windows, and carries out touches.
 */
@Implements(AccessibilityService.class)
public final class FakeSystem extends ShadowAccessibilityService {
    final List<StrokeDescription> strokes = new CopyOnWriteArrayList<>();
    final List<Integer> keys = new CopyOnWriteArrayList<>();

    /** From the top down. */
    volatile Supplier<List<AccessibilityWindowInfo>> windows = List::of;

    volatile Supplier<AccessibilityNodeInfo> focus = () -> null;

    /** Runs on the main thread. */
    volatile Consumer<StrokeDescription> onStroke = stroke -> {};

    volatile boolean cancelsGestures;

    static AccessibilityWindowInfo window(
            int type, String title, Rect bounds, AccessibilityNodeInfo root) {
        AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
        shadowOf(window).setType(type);
        shadowOf(window).setTitle(title);
        shadowOf(window).setBoundsInScreen(bounds);
        Shadow.<Window>extract(window).root = root;
        return window;
    }

    /** Where a stroke is after this share of its way. */
    static float[] along(StrokeDescription stroke, float share) {
        float[] path = stroke.getPath().approximate(0.5f);
        int end = path.length - 2;
        return new float[] {
            path[1] + (path[end] - path[1]) * share, path[2] + (path[end + 1] - path[2]) * share
        };
    }

    @Implementation
    @Override
    protected List<AccessibilityWindowInfo> getWindows() {
        return windows.get();
    }

    @Implementation
    protected AccessibilityNodeInfo findFocus(int kind) {
        return focus.get();
    }

    @Implementation
    @Override
    protected boolean performGlobalAction(int action) {
        return keys.add(action);
    }

    @Implementation
    @Override
    protected boolean dispatchGesture(
            GestureDescription gesture, GestureResultCallback callback, Handler handler) {
        return new Handler(Looper.getMainLooper())
                .post(
                        () -> {
                            if (cancelsGestures) {
                                callback.onCancelled(gesture);
                                return;
                            }
                            for (int i = 0; i < gesture.getStrokeCount(); i++) {
                                onStroke.accept(gesture.getStroke(i));
                                strokes.add(gesture.getStroke(i));
                            }
                            callback.onCompleted(gesture);
                        });
    }

    /** Robolectric's own takes no root of real widgets. */
    @Implements(AccessibilityWindowInfo.class)
    public static final class Window extends ShadowAccessibilityWindowInfo {
        private AccessibilityNodeInfo root;

        @Implementation
        @Override
        protected AccessibilityNodeInfo getRoot() {
            return root;
        }
    }

    @Implements(Environment.class)
    public static final class Storage extends ShadowEnvironment {
        static volatile boolean allowed;

        @Implementation(minSdk = 30)
        protected static boolean isExternalStorageManager() {
            return allowed;
        }
    }
}
