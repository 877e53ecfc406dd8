package dev.tapline;

import android.app.Application;
import android.content.Context;
import android.content.pm.PackageManager;
import android.os.Build;
import android.os.Environment;
import android.util.Log;

import org.json.JSONObject;

import java.util.Locale;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * The Java host carries out the core's requests and reports events; it decides nothing. This class
 * wires it up, and is where Android's components find each other.
 */
public final class App extends Application {
    static final String TAG = "Tapline";

    final Bridge bridge = new Bridge();

    Power power;

    /** Null while accessibility is off. */
    volatile DriverService driver;

    /** Null while notifications may not be read. */
    volatile Listener listener;

    /** Null while the app is closed. Main thread only. */
    ConsoleActivity console;

    /** The gateway's service is in the foreground. Main thread only. */
    boolean inForeground;

    /** Null unless a task is being spoken. Main thread only. */
    ListenActivity listening;

    /** The wake phrase is on, so the service must say that it listens. Main thread only. */
    boolean backgroundMicrophone;

    /** The Keystore can take seconds, so the core starts and stops off the main thread. */
    private final Executor lifecycle = Executors.newSingleThreadExecutor();

    static App of(Context context) {
        return (App) context.getApplicationContext();
    }

    @Override
    public void onCreate() {
        super.onCreate();
        Exits.serve(this);
        new Facts(this).serve(bridge);
        power = new Power(this);
        power.serve(bridge);
        new Apps(this).serve(bridge);
        new Adjustments(this).serve(bridge);
        new Notifications(this).serve(bridge);
        new Permissions(this).serve(bridge);
        new ShizukuShell(this).serve(bridge);
        new Senses(this).serve(bridge);
        new Sms(this).serve(bridge);
        new Microphone(this).serve(bridge);
        new Speaker(this).serve(bridge);
        new Networks(this).serve();
        ListenActivity.serve(this);
        DriverService.serve(this);
        Listener.serve(this);
        bridge.onCommand("quit", args -> stopCore());
        bridge.onQuery("ask_for_pin", call -> PinDialog.show(this, call.args));
        bridge.onCommand("console", this::showInConsole);
    }

    DriverService requireDriver() throws Refusal {
        DriverService connected = driver;
        if (connected == null) {
            throw new Refusal(Refusal.SERVICE_OFF);
        }
        return connected;
    }

    /** Starts the core unless it runs, and then reports the event. */
    void startCoreAndReport(String event, Object... pairs) {
        lifecycle.execute(
                () -> {
                    try {
                        if (!bridge.isRunning()) {
                            bridge.start(setup());
                        }
                        bridge.report(event, pairs);
                    } catch (RuntimeException | LinkageError failure) {
                        Log.e(TAG, "The core did not start", failure);
                        showFailedStart(failure);
                    }
                });
    }

    /** Without the core there is no Device page, so the app offers the report itself. */
    private void showFailedStart(Throwable failure) {
        String device =
                String.format(
                        Locale.ROOT,
                        "Tapline on %s %s, API %d, %s%n",
                        Build.MANUFACTURER,
                        Build.MODEL,
                        Build.VERSION.SDK_INT,
                        String.join(" ", Build.SUPPORTED_ABIS));
        String report = device + Exits.recordFailure(this, "failed start", failure);
        JSONObject problem =
                Json.of("problem", getString(R.string.no_core, failure), "report", report);
        getMainExecutor().execute(() -> showInConsole(problem));
    }

    private void showInConsole(JSONObject args) {
        if (console != null) {
            console.show(args);
        }
    }

    void stopCore() {
        lifecycle.execute(bridge::stop);
    }

    private JSONObject setup() {
        PackageManager packages = getPackageManager();
        return Json.of(
                "data", getNoBackupFilesDir().getPath(),
                "storage", Environment.getExternalStorageDirectory().getPath(),
                "failure_file", Exits.failureFile(this).getPath(),
                "key", DataKey.load(getNoBackupFilesDir()),
                "package", getPackageName(),
                "sdk", Build.VERSION.SDK_INT,
                "android", Build.VERSION.RELEASE,
                "maker", Build.MANUFACTURER,
                "model", Build.MODEL,
                "locale", Facts.locale(this),
                "touch", packages.hasSystemFeature(PackageManager.FEATURE_TOUCHSCREEN),
                "tv", packages.hasSystemFeature(PackageManager.FEATURE_LEANBACK));
    }
}
