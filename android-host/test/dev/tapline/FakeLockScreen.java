package dev.tapline;

import android.accessibilityservice.AccessibilityService;
import android.app.Dialog;
import android.content.Intent;
import android.text.InputType;
import android.widget.Button;
import android.widget.EditText;
import android.widget.GridLayout;
import android.widget.LinearLayout;
import android.widget.TextView;

import org.robolectric.Shadows;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** A lock screen of real widgets, whose digits move after every press. */
final class FakeLockScreen {
    private static final int DIGITS = 10;

    String pin;
    String title = "Enter your PIN";
    int presses;
    int rightTries;
    int wrongTries;
    boolean locked;

    private final Rig rig;
    private final Widgets widgets;
    private final List<Button> keys = new ArrayList<>();
    private final Random random = new Random(1);
    private Dialog pad;

    FakeLockScreen(Rig rig, Widgets widgets, String pin) {
        this.rig = rig;
        this.widgets = widgets;
        this.pin = pin;
    }

    /** Does what Android would: locks at the global action, and shows the pad for the waker. */
    void tick() {
        if (rig.system.keys.remove((Integer) AccessibilityService.GLOBAL_ACTION_LOCK_SCREEN)) {
            setLocked(true);
        }
        Intent started = Shadows.shadowOf(rig.app).getNextStartedActivity();
        if (started != null
                && locked
                && WakeActivity.class.getName().equals(started.getComponent().getClassName())) {
            showPad();
        }
    }

    void setLocked(boolean now) {
        if (pad != null) {
            pad.dismiss();
            pad = null;
        }
        widgets.packageInFront = null;
        locked = now;
        rig.lockWithPin(now);
    }

    private void showPad() {
        LinearLayout page = new LinearLayout(widgets.context);
        page.setOrientation(LinearLayout.VERTICAL);
        TextView heading = new TextView(widgets.context);
        heading.setText(title);
        page.addView(heading);
        EditText entry = new EditText(widgets.context);
        entry.setInputType(InputType.TYPE_CLASS_NUMBER | InputType.TYPE_NUMBER_VARIATION_PASSWORD);
        page.addView(entry);
        GridLayout grid = new GridLayout(widgets.context);
        grid.setColumnCount(3);
        page.addView(grid);
        keys.clear();
        for (int place = 0; place < DIGITS; place++) {
            Button key = new Button(widgets.context);
            key.setOnClickListener(
                    view -> {
                        presses++;
                        entry.append(key.getText());
                        scramble();
                    });
            keys.add(key);
            grid.addView(key);
        }
        Button enter = new Button(widgets.context);
        enter.setContentDescription("Enter");
        enter.setOnClickListener(view -> check(entry));
        grid.addView(enter);
        scramble();
        pad = new Dialog(widgets.activity, android.R.style.Theme_Material_NoActionBar);
        pad.setContentView(page);
        pad.show();
        widgets.packageInFront = "com.android.systemui";
    }

    private void scramble() {
        Collections.shuffle(keys, random);
        for (int digit = 0; digit < DIGITS; digit++) {
            keys.get(digit).setText(String.valueOf(digit));
        }
    }

    private void check(EditText entry) {
        if (pin.contentEquals(entry.getText())) {
            rightTries++;
            setLocked(false);
        } else {
            wrongTries++;
            entry.setText("");
        }
    }
}
