package dev.tapline;

import static org.junit.Assert.fail;
import static org.robolectric.Shadows.shadowOf;

import android.app.KeyguardManager;
import android.app.Notification;
import android.app.NotificationManager;
import android.content.ComponentName;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.PackageManager;
import android.os.Looper;
import android.view.View;

import org.junit.After;
import org.junit.Before;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.controller.ServiceController;
import org.robolectric.annotation.Config;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowLog;
import org.robolectric.shadows.ShadowWindowManagerImpl;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The real services with the real core behind them, and fake servers in front. */
@RunWith(RobolectricTestRunner.class)
@Config(
        sdk = {28, 36},
        shadows = {
            FakeSystem.class,
            FakeSystem.Window.class,
            FakeSystem.Node.class,
            FakeSystem.Storage.class,
            FakeRadio.class
        },
        qualifiers = "w360dp-h800dp-xxhdpi")
public abstract class Rig {
    private static final Duration PATIENCE =
            Duration.ofSeconds(Long.getLong("tapline.patience", 90));
    private static final Duration TICK = Duration.ofMillis(10);

    App app;
    Fakes fakes;
    FakeSystem system;
    DriverService driver;
    private ServiceController<GatewayService> gateway;
    private ServiceController<DriverService> binding;

    @Before
    public void prepare() throws IOException {
        ShadowLog.stream = System.getenv("VERBOSE") == null ? null : System.err;
        System.setProperty("robolectric.useRealAni", "false");
        FakeKeystore.install();
        FakeSystem.Storage.allowed = false;
        FakeSystem.Display.secure = false;
        app = (App) RuntimeEnvironment.getApplication();
        shadowOf(app.getPackageManager())
                .setSystemFeature(PackageManager.FEATURE_TOUCHSCREEN, true);
        fakes = new Fakes();
    }

    @After
    public void end() {
        if (gateway != null) {
            stopGateway();
        }
        fakes.close();
    }

    /** Starts both services, with no countdown unless the settings give one. */
    void start(String... androidSettings) throws IOException {
        String settings = String.join("\n", androidSettings);
        Files.writeString(
                config().toPath(),
                fakes.config()
                        + "[console]\nport = 0\n[android]\n"
                        + settings
                        + (settings.contains("countdown") ? "" : "\ncountdown_seconds = 0"));
        startGateway();
        connect();
    }

    File config() {
        return new File(app.getNoBackupFilesDir(), "channels.toml");
    }

    void startGateway() {
        gateway = Robolectric.buildService(GatewayService.class).create().startCommand(0, 1);
        until("the core runs", app.bridge::isRunning);
    }

    void stopGateway() {
        gateway.destroy();
        gateway = null;
        until(
                "the core has stopped",
                () ->
                        !app.bridge.isRunning()
                                && Thread.getAllStackTraces().keySet().stream()
                                        .noneMatch(
                                                thread -> "tapline-poll".equals(thread.getName())));
    }

    void connect() {
        binding = Robolectric.buildService(DriverService.class).create();
        driver = binding.get();
        FakeSystem earlier = system;
        system = Shadow.extract(driver);
        if (earlier != null) {
            system.windows = earlier.windows;
        }
        driver.onServiceConnected();
    }

    void disconnect() {
        driver.onUnbind(null);
        binding.destroy();
    }

    /** Adds an app to the launcher. */
    ComponentName install(String name) {
        ComponentName launcher = new ComponentName(name, "Main");
        IntentFilter filter = new IntentFilter(Intent.ACTION_MAIN);
        filter.addCategory(Intent.CATEGORY_LAUNCHER);
        shadowOf(app.getPackageManager()).addActivityIfNotPresent(launcher);
        shadowOf(app.getPackageManager()).addIntentFilterForActivity(launcher, filter);
        return launcher;
    }

    void lockWithPin(boolean locked) {
        KeyguardManager keyguard = app.getSystemService(KeyguardManager.class);
        shadowOf(keyguard).setKeyguardLocked(locked);
        shadowOf(keyguard).setIsDeviceLocked(locked);
        app.sendBroadcast(
                new Intent(locked ? Intent.ACTION_SCREEN_OFF : Intent.ACTION_USER_PRESENT));
    }

    Notification notification(String tag) {
        int id = tag == null ? Notifications.STATUS_ID : Notifications.NOTICE_ID;
        return shadowOf(app.getSystemService(NotificationManager.class)).getNotification(tag, id);
    }

    /** Every window that this process shows, from the bottom up. */
    List<View> windowViews() {
        return List.copyOf(
                Shadow.<ShadowWindowManagerImpl>extract(
                                app.getSystemService(android.view.WindowManager.class))
                        .getViews());
    }

    /** A view of one of our overlays, or null if it is not on the screen. */
    <T extends View> T shown(int id) {
        return windowViews().stream()
                .map(root -> root.<T>findViewById(id))
                .filter(view -> view != null && view.getVisibility() == View.VISIBLE)
                .findFirst()
                .orElse(null);
    }

    void untilOwnerReads(String text) {
        until("the owner reads: " + text, () -> fakes.chat().contains(text));
    }

    /** Keeps Android's main thread and its clock going until the condition holds. */
    void until(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > deadline) {
                fail(
                        "never happened: "
                                + what
                                + "\nchat:\n"
                                + fakes.chat()
                                + "\nrequests:\n"
                                + fakes.requests());
            }
            tick();
            LockSupport.parkNanos(TimeUnit.NANOSECONDS.convert(TICK));
        }
    }

    void tick() {
        shadowOf(Looper.getMainLooper()).idleFor(TICK);
    }
}
