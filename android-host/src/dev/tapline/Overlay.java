package dev.tapline;

import android.accessibilityservice.AccessibilityService;
import android.content.Context;
import android.graphics.PixelFormat;
import android.graphics.Rect;
import android.util.Log;
import android.view.ContextThemeWrapper;
import android.view.Gravity;
import android.view.LayoutInflater;
import android.view.View;
import android.view.WindowManager;
import android.view.WindowManager.LayoutParams;
import android.widget.TextView;

import org.json.JSONException;
import org.json.JSONObject;

/** Our windows over other apps: the floating button and the countdown. Main thread only. */
final class Overlay {
    private final AccessibilityService service;
    private final LayoutParams buttonPlace = place(Gravity.TOP | Gravity.RIGHT);
    private FloatingButton button;
    private JSONObject buttonState;
    private View countdown;

    Overlay(AccessibilityService service) {
        this.service = service;
    }

    void showButton(JSONObject state) {
        if (buttonState == null) {
            buttonPlace.y = service.getResources().getDisplayMetrics().heightPixels / 6;
        }
        buttonState = state;
        if (!state.optBoolean("visible")) {
            removeButton();
        } else if (button != null) {
            button.show(state);
        } else {
            FloatingButton made =
                    new FloatingButton(inflate(R.layout.button), buttonPlace, this::update);
            made.show(state);
            windows().addView(made.view, buttonPlace);
            button = made;
        }
    }

    /** With no seconds left it goes away. */
    void showCountdown(JSONObject state) throws JSONException {
        if (state.getInt("seconds") == 0) {
            removeCountdown();
            return;
        }
        if (countdown == null) {
            View made = inflate(R.layout.countdown);
            made.findViewById(R.id.not_now)
                    .setOnClickListener(view -> App.of(service).bridge.report("not_now"));
            windows().addView(made, place(Gravity.TOP | Gravity.CENTER_HORIZONTAL));
            countdown = made;
        }
        countdown.<TextView>findViewById(R.id.seconds).setText(state.getString("seconds"));
        countdown.<TextView>findViewById(R.id.title).setText(state.getString("title"));
        countdown.<TextView>findViewById(R.id.text).setText(state.getString("text"));
    }

    /** Lets a touch at a point through or, with no point, hides. False if there was no need. */
    boolean hideButton(JSONObject args) throws JSONException {
        JSONObject at = args.optJSONObject("at");
        if (button == null
                || at != null && !area(button.view).contains(at.getInt("x"), at.getInt("y"))) {
            return false;
        }
        buttonPlace.flags |= LayoutParams.FLAG_NOT_TOUCHABLE;
        buttonPlace.alpha = at == null ? 0 : 1;
        update();
        return true;
    }

    void restoreButton() {
        if ((buttonPlace.flags & LayoutParams.FLAG_NOT_TOUCHABLE) != 0) {
            buttonPlace.flags &= ~LayoutParams.FLAG_NOT_TOUCHABLE;
            buttonPlace.alpha = 1;
            update();
        }
    }

    /** After a change of theme, language or rotation. */
    void redraw() {
        if (button != null) {
            removeButton();
            try {
                showButton(buttonState);
            } catch (WindowManager.BadTokenException disconnected) {
                Log.w(App.TAG, "The floating button could not be redrawn", disconnected);
            }
        }
    }

    void remove() {
        removeButton();
        removeCountdown();
        restoreButton();
    }

    private void removeButton() {
        if (button != null) {
            windows().removeViewImmediate(button.view);
            button = null;
        }
    }

    private void removeCountdown() {
        if (countdown != null) {
            windows().removeViewImmediate(countdown);
            countdown = null;
        }
    }

    private void update() {
        if (button != null) {
            windows().updateViewLayout(button.view, buttonPlace);
        }
    }

    /** Only the service's own window manager has the token for an accessibility overlay. */
    private WindowManager windows() {
        return (WindowManager) service.getSystemService(Context.WINDOW_SERVICE);
    }

    private View inflate(int layout) {
        return LayoutInflater.from(new ContextThemeWrapper(service, R.style.Tapline))
                .inflate(layout, null);
    }

    private static Rect area(View view) {
        int[] corner = new int[2];
        view.getLocationOnScreen(corner);
        return new Rect(
                corner[0], corner[1], corner[0] + view.getWidth(), corner[1] + view.getHeight());
    }

    private static LayoutParams place(int gravity) {
        LayoutParams place =
                new LayoutParams(
                        LayoutParams.WRAP_CONTENT,
                        LayoutParams.WRAP_CONTENT,
                        LayoutParams.TYPE_ACCESSIBILITY_OVERLAY,
                        LayoutParams.FLAG_NOT_FOCUSABLE
                                | LayoutParams.FLAG_NOT_TOUCH_MODAL
                                | LayoutParams.FLAG_WATCH_OUTSIDE_TOUCH
                                | LayoutParams.FLAG_HARDWARE_ACCELERATED,
                        PixelFormat.TRANSLUCENT);
        place.gravity = gravity;
        place.softInputMode =
                LayoutParams.SOFT_INPUT_STATE_VISIBLE | LayoutParams.SOFT_INPUT_ADJUST_PAN;
        // The core knows our overlay by this title even when Android withholds its root.
        place.setTitle("dev.tapline");
        return place;
    }
}
