package dev.tapline;

import android.app.AlarmManager;
import android.app.Notification;

/** Android 12's additions. */
final class Api31 {
    boolean canSetExactAlarms(AlarmManager alarms) {
        return alarms.canScheduleExactAlarms();
    }

    void requireUnlock(Notification.Action.Builder button) {
        button.setAuthenticationRequired(true);
    }
}
