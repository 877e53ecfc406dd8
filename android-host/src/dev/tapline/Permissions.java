package dev.tapline;

import android.Manifest;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.ActivityNotFoundException;
import android.content.ComponentName;
import android.content.ContentResolver;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.net.Uri;
import android.os.PowerManager;
import android.provider.Settings;

import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** What the owner can allow: how each is read back from the system, and where it is switched on. */
final class Permissions {
    private static final String[] STORAGE = {
        Manifest.permission.READ_EXTERNAL_STORAGE, Manifest.permission.WRITE_EXTERNAL_STORAGE
    };

    private final App app;
    private final Uri self;
    private final Map<String, BooleanSupplier> checks = new HashMap<>();
    private final Map<String, Intent> screens = new HashMap<>();

    /** Permissions that Android grants by a dialog, for as long as it is willing to show one. */
    private final Map<String, String[]> dialogs = new HashMap<>();

    Permissions(App app) {
        this.app = app;
        self = Uri.fromParts("package", app.getPackageName(), null);
        add(
                "accessibility",
                this::isSwitchedOn,
                new Intent(Settings.ACTION_ACCESSIBILITY_SETTINGS));
        add(
                "battery",
                () ->
                        app.getSystemService(PowerManager.class)
                                .isIgnoringBatteryOptimizations(app.getPackageName()),
                new Intent(Settings.ACTION_REQUEST_IGNORE_BATTERY_OPTIMIZATIONS, self));
        add(
                "notifications",
                () -> app.getSystemService(NotificationManager.class).areNotificationsEnabled(),
                new Intent(Settings.ACTION_APP_NOTIFICATION_SETTINGS)
                        .putExtra(Settings.EXTRA_APP_PACKAGE, app.getPackageName()));
        Sdk.api33()
                .ifPresent(
                        api ->
                                dialogs.put(
                                        "notifications",
                                        new String[] {Manifest.permission.POST_NOTIFICATIONS}));
        if (Sdk.api30().isPresent()) {
            add(
                    "files",
                    Sdk.api30().get()::hasAllFiles,
                    new Intent(Settings.ACTION_MANAGE_APP_ALL_FILES_ACCESS_PERMISSION, self));
        } else {
            addDialog("files", STORAGE);
        }
        add(
                "listener",
                () -> app.listener != null,
                new Intent(Settings.ACTION_NOTIFICATION_LISTENER_SETTINGS));
        addDialog("sms", Manifest.permission.SEND_SMS);
        addDialog("microphone", Manifest.permission.RECORD_AUDIO);
        add(
                "assistant",
                () -> ListenActivity.isAssistant(app),
                new Intent(Settings.ACTION_VOICE_INPUT_SETTINGS));
        checks.put("shizuku", ShizukuShell::isAllowed);
        checks.put("secure_settings", () -> isGranted(Manifest.permission.WRITE_SECURE_SETTINGS));
    }

    void serve(Bridge bridge) {
        bridge.onQuery(
                "grants",
                call -> {
                    JSONObject granted = new JSONObject();
                    for (Map.Entry<String, BooleanSupplier> check : checks.entrySet()) {
                        granted.put(check.getKey(), check.getValue().getAsBoolean());
                    }
                    return granted;
                });
        bridge.onCommand("ask_for", this::askFor);
        bridge.onCommand("enable_accessibility", args -> enableAccessibility());
        bridge.onCommand("offer", args -> showDialog(args.getString("grant"), null));
    }

    PendingIntent opening(String grant) {
        return PendingIntent.getActivity(app, 0, screen(grant), PendingIntent.FLAG_IMMUTABLE);
    }

    private void add(String grant, BooleanSupplier check, Intent screen) {
        checks.put(grant, check);
        screens.put(grant, screen);
    }

    private void addDialog(String grant, String... permissions) {
        checks.put(grant, () -> isGranted(permissions[0]));
        dialogs.put(grant, permissions);
    }

    private boolean isGranted(String permission) {
        return app.checkSelfPermission(permission) == PackageManager.PERMISSION_GRANTED;
    }

    private Intent screen(String grant) {
        return screens.getOrDefault(
                grant, new Intent(Settings.ACTION_APPLICATION_DETAILS_SETTINGS, self));
    }

    /** Switched on is not connected: after a crash Android may leave the service unbound. */
    private boolean isSwitchedOn() {
        return (":" + enabledServices()).contains(":" + app.getPackageName() + "/");
    }

    private String enabledServices() {
        String enabled =
                Settings.Secure.getString(
                        app.getContentResolver(), Settings.Secure.ENABLED_ACCESSIBILITY_SERVICES);
        return enabled == null ? "" : enabled;
    }

    private void enableAccessibility() {
        // One force-stop is made good once, even if Android then never connects the service.
        Exits.noteServiceOn(app, false);
        String ours = new ComponentName(app, DriverService.class).flattenToString();
        String others = enabledServices();
        ContentResolver resolver = app.getContentResolver();
        Settings.Secure.putString(
                resolver,
                Settings.Secure.ENABLED_ACCESSIBILITY_SERVICES,
                others.isEmpty() ? ours : others + ":" + ours);
        Settings.Secure.putInt(resolver, Settings.Secure.ACCESSIBILITY_ENABLED, 1);
    }

    /** Makers move their screens from version to version, so the core names several to try. */
    private void askFor(JSONObject args) throws JSONException, Refusal {
        String grant = args.getString("grant");
        JSONArray activities = args.getJSONArray("activities");
        JSONArray extras = args.getJSONArray("package_extras");
        Intent makers = new Intent();
        for (int i = 0; i < extras.length(); i++) {
            makers.putExtra(extras.getString(i), app.getPackageName());
        }
        for (int i = 0; i < activities.length(); i++) {
            makers.setComponent(ComponentName.unflattenFromString(activities.getString(i)));
            if (open(makers)) {
                return;
            }
        }
        Runnable settings =
                () -> {
                    if (!open(screen(grant))) {
                        open(new Intent(Settings.ACTION_SETTINGS));
                    }
                };
        if ("shizuku".equals(grant)) {
            ShizukuShell.askFor(app);
        } else if (!showDialog(grant, settings)) {
            settings.run();
        }
    }

    private boolean showDialog(String grant, Runnable ifAndroidWillNot) {
        if (!dialogs.containsKey(grant)
                || checks.get(grant).getAsBoolean()
                || app.console == null) {
            return false;
        }
        app.console.askFor(dialogs.get(grant), ifAndroidWillNot);
        return true;
    }

    private boolean open(Intent screen) {
        try {
            app.startActivity(screen.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
            return true;
        } catch (ActivityNotFoundException | SecurityException absent) {
            return false;
        }
    }
}
