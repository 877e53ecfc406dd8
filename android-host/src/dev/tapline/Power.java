package dev.tapline;

import android.app.AlarmManager;
import android.content.Context;
import android.content.Intent;
import android.os.PowerManager;
import android.os.PowerManager.WakeLock;
import android.os.SystemClock;

/** Wake locks and the alarm. Every lock has a time limit, so a fault cannot drain the battery. */
final class Power {
    private static final long BRIEFLY_MS = 2000;

    /** A core that must first start takes this long at most to see an alarm. */
    static final long ALARM_LIMIT_MS = 10_000;

    private final App app;
    private final WakeLock alarm;
    private final WakeLock afterAlarm;
    private final WakeLock cpu;
    private final WakeLock screen;

    /** The screen lock's successor needs a window, and in Shizuku mode there is none. */
    @SuppressWarnings("deprecation")
    Power(App app) {
        this.app = app;
        alarm = newLock(app, PowerManager.PARTIAL_WAKE_LOCK, "alarm");
        afterAlarm = newLock(app, PowerManager.PARTIAL_WAKE_LOCK, "after_alarm");
        cpu = newLock(app, PowerManager.PARTIAL_WAKE_LOCK, "cpu");
        screen = newLock(app, PowerManager.SCREEN_BRIGHT_WAKE_LOCK, "screen");
    }

    /** Long enough for the core to take an order, and to ask for a lock of its own. */
    void holdForButton() {
        newLock(app, PowerManager.PARTIAL_WAKE_LOCK, "button").acquire(BRIEFLY_MS);
    }

    void holdUntilAlarmIsHandled() {
        alarm.acquire(ALARM_LIMIT_MS);
    }

    void serve(Bridge bridge) {
        bridge.onCommand(
                "power",
                args -> {
                    setAlarm(args.getLong("alarm_ms"));
                    hold(screen, args.getLong("screen_ms"));
                    hold(cpu, args.getLong("cpu_ms"));
                });
        bridge.onCommand(
                "alarm_handled",
                args -> {
                    hold(afterAlarm, args.getLong("release_after_ms"));
                    hold(alarm, 0);
                });
        bridge.onCommand("wake", args -> wake(args.getLong("longest_ms")));
    }

    /**
     * The lock's way is deprecated and the activity's differs between makers, so both are tried.
     */
    @SuppressWarnings("deprecation")
    private void wake(long longestMs) {
        newLock(
                        app,
                        PowerManager.SCREEN_BRIGHT_WAKE_LOCK | PowerManager.ACQUIRE_CAUSES_WAKEUP,
                        "wake")
                .acquire(BRIEFLY_MS);
        app.startActivity(
                new Intent(app, WakeActivity.class)
                        .putExtra(WakeActivity.LONGEST_MS, longestMs)
                        .addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
    }

    private static WakeLock newLock(Context context, int level, String name) {
        WakeLock lock =
                context.getSystemService(PowerManager.class).newWakeLock(level, "tapline:" + name);
        lock.setReferenceCounted(false);
        return lock;
    }

    private static void hold(WakeLock lock, long ms) {
        if (ms > 0) {
            lock.acquire(ms);
        } else if (lock.isHeld()) {
            lock.release();
        }
    }

    private void setAlarm(long ms) {
        AlarmManager alarms = app.getSystemService(AlarmManager.class);
        long at = SystemClock.elapsedRealtime() + ms;
        if (Sdk.api31().map(api -> api.canSetExactAlarms(alarms)).orElse(true)) {
            alarms.setExactAndAllowWhileIdle(
                    AlarmManager.ELAPSED_REALTIME_WAKEUP, at, Receiver.alarm(app));
        } else {
            alarms.setAndAllowWhileIdle(
                    AlarmManager.ELAPSED_REALTIME_WAKEUP, at, Receiver.alarm(app));
        }
    }
}
