package dev.tapline;

import android.util.DisplayMetrics;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewConfiguration;
import android.view.WindowManager.LayoutParams;
import android.widget.EditText;
import android.widget.ImageButton;
import android.widget.TextView;

import org.json.JSONObject;

/** Shows what the agent is doing, with pause and stop. A tap opens a box for a quick order. */
final class FloatingButton {
    final View view;

    private final LayoutParams place;
    private final Runnable placeChanged;
    private final EditText order;
    private JSONObject state;
    private boolean boxOpen;
    private boolean dragging;
    private float downX;
    private float downY;
    private int startX;
    private int startY;

    FloatingButton(View view, LayoutParams place, Runnable placeChanged) {
        this.view = view;
        this.place = place;
        this.placeChanged = placeChanged;
        order = view.findViewById(R.id.order);
        order.setOnEditorActionListener((field, action, key) -> send());
        view.findViewById(R.id.send).setOnClickListener(button -> send());
        view.findViewById(R.id.speak)
                .setOnClickListener(
                        button -> {
                            openBox(false);
                            ListenActivity.open(view.getContext());
                        });
        view.findViewById(R.id.pause).setOnClickListener(button -> report("pause"));
        view.findViewById(R.id.stop).setOnClickListener(button -> report("stop"));
        view.findViewById(R.id.handle).setOnClickListener(handle -> openBox(!boxOpen));
        view.findViewById(R.id.handle).setOnTouchListener(this::drag);
        view.setOnTouchListener(
                (root, touch) -> {
                    if (touch.getAction() == MotionEvent.ACTION_OUTSIDE && boxOpen) {
                        openBox(false);
                    }
                    return false;
                });
    }

    void show(JSONObject next) {
        state = next;
        view.<TextView>findViewById(R.id.title).setText(state.optString("title"));
        view.<TextView>findViewById(R.id.text).setText(state.optString("text"));
        boolean paused = state.optBoolean("paused");
        ImageButton pause = view.findViewById(R.id.pause);
        pause.setImageResource(paused ? R.drawable.resume : R.drawable.pause);
        pause.setContentDescription(
                view.getContext().getString(paused ? R.string.resume : R.string.pause));
        openBox(boxOpen);
    }

    /**
     * The window takes the input focus only while the box is open, and never from a running task.
     */
    private void openBox(boolean wanted) {
        boolean busy = state.optBoolean("busy");
        boxOpen = wanted && (!busy || state.optBoolean("paused"));
        reveal(R.id.box, boxOpen);
        reveal(R.id.status, busy || boxOpen);
        reveal(R.id.pause, busy);
        reveal(R.id.stop, busy);
        view.findViewById(R.id.card).getLayoutParams().width =
                busy || boxOpen
                        ? view.getResources().getDimensionPixelSize(R.dimen.card)
                        : LayoutParams.WRAP_CONTENT;
        view.requestLayout();
        place.flags =
                boxOpen
                        ? place.flags & ~LayoutParams.FLAG_NOT_FOCUSABLE
                        : place.flags | LayoutParams.FLAG_NOT_FOCUSABLE;
        placeChanged.run();
        if (boxOpen) {
            order.requestFocus();
        }
    }

    private void reveal(int id, boolean shown) {
        view.findViewById(id).setVisibility(shown ? View.VISIBLE : View.GONE);
    }

    private boolean send() {
        report("order", "text", order.getText());
        order.setText("");
        openBox(false);
        return true;
    }

    private void report(String event, Object... pairs) {
        App.of(view.getContext()).bridge.report(event, pairs);
    }

    private boolean drag(View handle, MotionEvent touch) {
        if (touch.getAction() == MotionEvent.ACTION_DOWN) {
            downX = touch.getRawX();
            downY = touch.getRawY();
            startX = place.x;
            startY = place.y;
            dragging = false;
        }
        float right = touch.getRawX() - downX;
        float down = touch.getRawY() - downY;
        dragging |=
                Math.hypot(right, down)
                        > ViewConfiguration.get(view.getContext()).getScaledTouchSlop();
        if (dragging) {
            DisplayMetrics screen = view.getResources().getDisplayMetrics();
            // The window hangs from the right edge, so its x grows to the left.
            place.x =
                    (int)
                            Math.max(
                                    0,
                                    Math.min(startX - right, screen.widthPixels - view.getWidth()));
            place.y =
                    (int)
                            Math.max(
                                    0,
                                    Math.min(
                                            startY + down, screen.heightPixels - view.getHeight()));
            placeChanged.run();
        } else if (touch.getAction() == MotionEvent.ACTION_UP) {
            handle.performClick();
        }
        return true;
    }
}
