package dev.tapline;

import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.GestureResultCallback;
import android.accessibilityservice.GestureDescription;
import android.accessibilityservice.GestureDescription.StrokeDescription;
import android.graphics.Bitmap;
import android.graphics.Color;
import android.graphics.ColorSpace;
import android.graphics.Rect;
import android.hardware.HardwareBuffer;
import android.os.Environment;
import android.os.Handler;
import android.os.Looper;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;

import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowAccessibilityNodeInfo;
import org.robolectric.shadows.ShadowAccessibilityService;
import org.robolectric.shadows.ShadowAccessibilityWindowInfo;
import org.robolectric.shadows.ShadowEnvironment;
import org.robolectric.shadows.ShadowNativeBitmap;
import org.robolectric.util.ReflectionHelpers.ClassParameter;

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
        shadowOf(window).setFocused(type == AccessibilityWindowInfo.TYPE_APPLICATION);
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

        @Implementation(minSdk = 33)
        protected AccessibilityNodeInfo getRoot(int prefetch) {
            Node.requireSteadyPrefetch(prefetch);
            return root;
        }
    }

    /** Robolectric's hand-made nodes lack the call that Android 13 added. */
    @Implements(AccessibilityNodeInfo.class)
    public static final class Node extends ShadowAccessibilityNodeInfo {
        @RealObject private AccessibilityNodeInfo real;

        /** On a phone, any other walk costs one call into the app for each node. */
        static void requireSteadyPrefetch(int flags) {
            if ((flags & AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE) == 0) {
                throw new IllegalArgumentException("this prefetch would be interrupted");
            }
        }

        @Implementation(minSdk = 33)
        protected AccessibilityNodeInfo getChild(int index, int prefetch) {
            requireSteadyPrefetch(prefetch);
            if (!Boolean.getBoolean("robolectric.useRealAni")) {
                return super.getChild(index);
            }
            // The direct connection to real widgets ignores the flags, and answers as if none were
            // set.
            return Shadow.directlyOn(
                    real,
                    AccessibilityNodeInfo.class,
                    "getChild",
                    ClassParameter.from(int.class, index),
                    ClassParameter.from(int.class, 0));
        }
    }

    /** Robolectric's screenshots are one pixel, in a buffer that cannot be read. */
    @Implements(value = Bitmap.class, isInAndroidSdk = false, callNativeMethodsByDefault = true)
    public static class Display extends ShadowNativeBitmap {
        /** Android then draws the app black, the status bar as usual, and reports success. */
        static volatile boolean secure;

        @Implementation
        protected static Bitmap wrapHardwareBuffer(HardwareBuffer buffer, ColorSpace colors) {
            Bitmap picture = Bitmap.createBitmap(1080, 2400, Bitmap.Config.ARGB_8888);
            picture.eraseColor(secure ? Color.BLACK : Color.WHITE);
            picture.setPixel(100, 40, Color.WHITE);
            return picture;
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
