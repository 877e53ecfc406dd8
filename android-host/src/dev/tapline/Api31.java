package dev.tapline;

import android.app.AlarmManager;
import android.app.Notification;
import android.content.Context;
import android.speech.SpeechRecognizer;

/** Android 12's additions. */
final class Api31 {
    boolean canSetExactAlarms(AlarmManager alarms) {
        return alarms.canScheduleExactAlarms();
    }

    boolean hasRecogniser(Context context) {
        return SpeechRecognizer.isOnDeviceRecognitionAvailable(context);
    }

    SpeechRecognizer recogniser(Context context) {
        return SpeechRecognizer.createOnDeviceSpeechRecognizer(context);
    }

    void requireUnlock(Notification.Action.Builder button) {
        button.setAuthenticationRequired(true);
    }
}
