package dev.tapline;

import android.app.KeyguardManager;
import android.app.NotificationManager;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.graphics.Point;
import android.hardware.display.DisplayManager;
import android.media.AudioManager;
import android.net.ConnectivityManager;
import android.net.Network;
import android.os.PowerManager;
import android.view.Display;

import org.json.JSONObject;

/** The phone's state of the moment, and word of when it changes. */
final class Facts {
    private final App app;

    Facts(App app) {
        this.app = app;
    }

    static String locale(Context context) {
        return context.getResources().getConfiguration().getLocales().get(0).toLanguageTag();
    }

    /** The successor of getRealSize measures a window, and we need a whole display. */
    @SuppressWarnings("deprecation")
    static JSONObject size(Context context, int displayId) throws Refusal {
        Display display = context.getSystemService(DisplayManager.class).getDisplay(displayId);
        if (display == null) {
            throw new Refusal(Refusal.UNSUPPORTED);
        }
        Point size = new Point();
        display.getRealSize(size);
        return Json.of("width", size.x, "height", size.y);
    }

    void serve(Bridge bridge) {
        bridge.onQuery("facts", call -> read());
        bridge.onQuery("size", call -> size(app, call.args.getInt("display")));

        IntentFilter changes = new IntentFilter(Intent.ACTION_SCREEN_ON);
        changes.addAction(Intent.ACTION_SCREEN_OFF);
        changes.addAction(Intent.ACTION_USER_PRESENT);
        changes.addAction(Intent.ACTION_LOCALE_CHANGED);
        app.registerReceiver(
                new BroadcastReceiver() {
                    @Override
                    public void onReceive(Context context, Intent intent) {
                        bridge.report("facts_changed");
                    }
                },
                changes);

        app.getSystemService(ConnectivityManager.class)
                .registerDefaultNetworkCallback(
                        new ConnectivityManager.NetworkCallback() {
                            @Override
                            public void onAvailable(Network network) {
                                bridge.report("network", "handle", network.getNetworkHandle());
                            }
                        });
    }

    private JSONObject read() {
        KeyguardManager keyguard = app.getSystemService(KeyguardManager.class);
        AudioManager audio = app.getSystemService(AudioManager.class);
        DriverService driver = app.driver;
        return Json.of(
                "accessibility",
                driver != null,
                "idle_ms",
                driver == null ? null : driver.idleMs(),
                "screen_on",
                app.getSystemService(PowerManager.class).isInteractive(),
                "keyguard",
                keyguard.isKeyguardLocked(),
                "pin",
                keyguard.isDeviceLocked(),
                "in_call",
                audio.getMode() != AudioManager.MODE_NORMAL,
                "playing",
                audio.isMusicActive(),
                "notifications",
                app.getSystemService(NotificationManager.class).areNotificationsEnabled(),
                "locale",
                locale(app));
    }
}
