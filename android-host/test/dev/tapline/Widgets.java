package dev.tapline;

import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.GestureDescription.StrokeDescription;
import android.app.Activity;
import android.content.Context;
import android.content.ContextWrapper;
import android.graphics.Rect;
import android.os.SystemClock;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;

import org.robolectric.Robolectric;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Puts this process's real windows before the service, our own overlays included: their true trees,
 * their events, and touches routed to the topmost window that takes them.
 */
final class Widgets {
    private static final String PACKAGE = "com.example.widgets";
    private static final int MOVES = 10;

    final Activity activity;

    /** Views made with it say that they belong to another app. */
    final Context context;

    /** If set, the window in front claims to be this app's, even if it is ours. */
    volatile String packageInFront;

    private final Rig rig;
    private final AccessibilityManager manager;
    private int eventsPassed;

    /** The finger is still down, after this long. */
    private boolean held;

    private long elapsed;

    Widgets(Rig rig) {
        this.rig = rig;
        System.setProperty("robolectric.useRealAni", "true");
        manager = rig.app.getSystemService(AccessibilityManager.class);
        shadowOf(manager).setEnabled(true);
        activity = Robolectric.buildActivity(Activity.class).setup().get();
        context =
                new ContextWrapper(activity) {
                    @Override
                    public String getPackageName() {
                        return PACKAGE;
                    }
                };
        rig.system.windows = () -> onMainThread(this::windows);
        rig.system.focus = () -> onMainThread(this::focus);
        rig.system.onStroke = this::touch;
    }

    static Rect area(View view) {
        int[] corner = new int[2];
        view.getLocationOnScreen(corner);
        return new Rect(
                corner[0], corner[1], corner[0] + view.getWidth(), corner[1] + view.getHeight());
    }

    void passEvents() {
        List<AccessibilityEvent> events = shadowOf(manager).getSentAccessibilityEvents();
        while (eventsPassed < events.size()) {
            rig.driver.onAccessibilityEvent(events.get(eventsPassed++));
        }
    }

    private <T> T onMainThread(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, rig.app.getMainExecutor()).join();
    }

    private static int type(View root) {
        return ((LayoutParams) root.getLayoutParams()).type;
    }

    private static boolean isOverlay(View root) {
        return type(root) == LayoutParams.TYPE_ACCESSIBILITY_OVERLAY;
    }

    /** From the top down. As on a phone, a dialog hides its activity. */
    private List<View> stack() {
        List<View> all = rig.windowViews().reversed();
        List<View> stack = new ArrayList<>(all.stream().filter(Widgets::isOverlay).toList());
        all.stream()
                .filter(
                        root ->
                                type(root) <= LayoutParams.LAST_APPLICATION_WINDOW
                                        && root.isAttachedToWindow())
                .findFirst()
                .ifPresent(stack::add);
        return stack;
    }

    private List<AccessibilityWindowInfo> windows() {
        List<AccessibilityWindowInfo> windows = new ArrayList<>();
        for (View view : stack()) {
            AccessibilityNodeInfo root = view.createAccessibilityNodeInfo();
            if (!isOverlay(view) && packageInFront != null) {
                root.setPackageName(packageInFront);
            } else if (!isOverlay(view) && view.findViewById(R.id.frame) == null) {
                root.setPackageName(PACKAGE);
            }
            int type =
                    isOverlay(view)
                            ? AccessibilityWindowInfo.TYPE_ACCESSIBILITY_OVERLAY
                            : AccessibilityWindowInfo.TYPE_APPLICATION;
            windows.add(FakeSystem.window(type, "", area(view), root));
            root.setQueryFromAppProcessEnabled(view, true);
        }
        return windows;
    }

    private AccessibilityNodeInfo focus() {
        View focused = activity.getWindow().getDecorView().findFocus();
        if (focused == null) {
            return null;
        }
        AccessibilityNodeInfo node = focused.createAccessibilityNodeInfo();
        node.setQueryFromAppProcessEnabled(focused, true);
        return node;
    }

    private void touch(StrokeDescription stroke) {
        float[] start = FakeSystem.along(stroke, 0);
        View target =
                stack().stream()
                        .filter(
                                root ->
                                        (((LayoutParams) root.getLayoutParams()).flags
                                                        & LayoutParams.FLAG_NOT_TOUCHABLE)
                                                == 0)
                        .filter(root -> area(root).contains((int) start[0], (int) start[1]))
                        .findFirst()
                        .orElseThrow();
        Rect area = area(target);
        long down = SystemClock.uptimeMillis();
        for (int i = 0; i <= MOVES + 1; i++) {
            float share = Math.min(1, (float) i / MOVES);
            float[] at = FakeSystem.along(stroke, share);
            int action =
                    i == 0
                            ? MotionEvent.ACTION_DOWN
                            : i > MOVES ? MotionEvent.ACTION_UP : MotionEvent.ACTION_MOVE;
            if (i == 0 && held || i > MOVES && stroke.willContinue()) {
                continue;
            }
            long time = down + elapsed + (long) (share * stroke.getDuration());
            target.dispatchTouchEvent(
                    MotionEvent.obtain(down, time, action, at[0] - area.left, at[1] - area.top, 0));
        }
        held = stroke.willContinue();
        elapsed = held ? elapsed + stroke.getDuration() : 0;
    }
}
