package dev.tapline;

import android.accessibilityservice.AccessibilityService;
import android.content.Intent;
import android.content.res.Configuration;
import android.graphics.Bitmap;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityEvent;

import org.json.JSONObject;

import java.nio.ByteBuffer;

/** The accessibility service. Android may connect and drop it at any moment. */
public final class DriverService extends AccessibilityService {
    /** Events that a person's touch causes. */
    private static final int TOUCHED =
            AccessibilityEvent.TYPE_VIEW_CLICKED
                    | AccessibilityEvent.TYPE_VIEW_LONG_CLICKED
                    | AccessibilityEvent.TYPE_VIEW_SCROLLED
                    | AccessibilityEvent.TYPE_VIEW_TEXT_CHANGED
                    | AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED;

    private final NodeAccess nodes = new NodeAccess(this);
    private final Overlay overlay = new Overlay(this);
    private volatile long touchedAt = SystemClock.elapsedRealtime();

    static void serve(App app) {
        Bridge bridge = app.bridge;
        bridge.onQuery("tree", call -> app.requireDriver().nodes.read(call));
        bridge.onQuery("node", call -> app.requireDriver().nodes.act(call.args));
        bridge.onCommand("gesture", args -> Gestures.perform(app.requireDriver(), args));
        bridge.onQuery(
                "global",
                call -> app.requireDriver().performGlobalAction(call.args.getInt("action")));
        bridge.onQuery("editor", call -> Sdk.require(Sdk.api33()).editor(app.requireDriver()));
        bridge.onQuery(
                "commit_text",
                call -> Sdk.require(Sdk.api33()).commitText(app.requireDriver(), call.args));
        bridge.onQuery(
                "editor_action",
                call ->
                        Sdk.require(Sdk.api33())
                                .performEditorAction(app.requireDriver(), call.args));
        bridge.onQuery("screenshot", call -> app.requireDriver().screenshot(call));
        bridge.onCommand("button", args -> app.requireDriver().overlay.showButton(args));
        bridge.onCommand("countdown", args -> app.requireDriver().overlay.showCountdown(args));
        bridge.onQuery("hide_button", call -> app.requireDriver().overlay.hideButton(call.args));
        bridge.onCommand("restore_button", args -> app.requireDriver().overlay.restoreButton());
    }

    long idleMs() {
        return SystemClock.elapsedRealtime() - touchedAt;
    }

    @Override
    protected void onServiceConnected() {
        App.of(this).driver = this;
        Exits.noteServiceOn(this, true);
        GatewayService.start(this);
        App.of(this).startCoreAndReport("facts_changed");
    }

    @Override
    public void onAccessibilityEvent(AccessibilityEvent event) {
        if (getPackageName().contentEquals(String.valueOf(event.getPackageName()))) {
            return;
        }
        if ((event.getEventType() & TOUCHED) != 0) {
            touchedAt = SystemClock.elapsedRealtime();
        }
        App.of(this)
                .bridge
                .report(
                        "screen_changed",
                        "window",
                        event.getWindowId(),
                        "content_only",
                        event.getEventType() == AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED);
    }

    @Override
    public void onConfigurationChanged(Configuration configuration) {
        super.onConfigurationChanged(configuration);
        overlay.redraw();
    }

    @Override
    public void onInterrupt() {
        // It asks screen readers to stop speaking.
    }

    @Override
    public boolean onUnbind(Intent intent) {
        disconnect();
        return false;
    }

    @Override
    public void onDestroy() {
        disconnect();
        super.onDestroy();
    }

    private void disconnect() {
        overlay.remove();
        App app = App.of(this);
        if (app.driver == this) {
            app.driver = null;
            Exits.noteServiceOn(this, false);
            app.bridge.report("facts_changed");
        }
    }

    private JSONObject screenshot(Call call) throws Exception {
        Bitmap whole = Sdk.require(Sdk.api30()).screenshot(this, call.args.getInt("display"));
        double scale =
                Math.min(
                        1,
                        call.args.getDouble("longest")
                                / Math.max(whole.getWidth(), whole.getHeight()));
        int width = (int) Math.ceil(whole.getWidth() * scale);
        int height = (int) Math.ceil(whole.getHeight() * scale);
        Bitmap small = Bitmap.createScaledBitmap(whole, width, height, true);
        call.attachment = new byte[small.getByteCount()];
        small.copyPixelsToBuffer(ByteBuffer.wrap(call.attachment));
        small.recycle();
        whole.recycle();
        return Json.of("width", width, "height", height);
    }
}
