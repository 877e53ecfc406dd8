package dev.tapline;

import android.app.Notification;
import android.app.Service;
import android.content.Context;
import android.content.Intent;
import android.os.IBinder;
import android.util.Log;

import java.io.FileDescriptor;
import java.io.PrintWriter;
import java.util.Optional;

/** The foreground service that keeps the process, and its network, alive in Doze. */
public final class GatewayService extends Service {
    /** Safe to call at any time, and as often as wanted. */
    static void start(Context context) {
        if (App.of(context).inForeground) {
            return;
        }
        try {
            context.startForegroundService(new Intent(context, GatewayService.class));
        } catch (IllegalStateException refused) {
            Log.w(App.TAG, "Android refused a start from the background", refused);
        }
    }

    /** Android settles a service's right to the microphone each time that it is started. */
    static void startAgain(Context context) {
        App.of(context).inForeground = false;
        start(context);
    }

    @Override
    public int onStartCommand(Intent intent, int flags, int startId) {
        Notification notification = Notifications.status(this);
        try {
            Optional<Api33> api33 = Sdk.api33();
            if (api33.isPresent()) {
                api33.get().startForeground(this, Notifications.STATUS_ID, notification);
            } else {
                startForeground(Notifications.STATUS_ID, notification);
            }
            App.of(this).inForeground = true;
        } catch (IllegalStateException refused) {
            Log.w(App.TAG, "Android refused the foreground", refused);
        }
        App.of(this).startCoreAndReport("service_started");
        return START_STICKY;
    }

    @Override
    public void onDestroy() {
        App.of(this).inForeground = false;
        App.of(this).stopCore();
    }

    /** For {@code scripts/device-check}. Only the shell and the system may ask for a dump. */
    @Override
    protected void dump(FileDescriptor file, PrintWriter writer, String[] args) {
        if (args != null && args.length == 2 && "check".equals(args[0])) {
            App.of(this).bridge.report("check", "run", args[1]);
        }
    }

    @Override
    public IBinder onBind(Intent intent) {
        return null;
    }
}
