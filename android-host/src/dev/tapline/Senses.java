package dev.tapline;

import android.app.KeyguardManager;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.hardware.Sensor;
import android.hardware.SensorEvent;
import android.hardware.SensorEventListener;
import android.hardware.SensorManager;
import android.media.AudioManager;
import android.media.MediaMetadata;
import android.media.session.MediaController;
import android.media.session.MediaSessionManager;
import android.media.session.PlaybackState;
import android.net.ConnectivityManager;
import android.net.NetworkCapabilities;
import android.os.BatteryManager;
import android.os.PowerManager;

import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Battery, screen, network, what is playing, and sensors. */
final class Senses {
    private static final long SENSOR_WAIT_MS = 1000;

    private final App app;

    /** Null until Android first tells. */
    private volatile JSONObject battery;

    Senses(App app) {
        this.app = app;
    }

    void serve(Bridge bridge) {
        bridge.onQuery("senses", call -> read(call.args.getJSONObject("sensors")));
        app.registerReceiver(
                new BroadcastReceiver() {
                    @Override
                    public void onReceive(Context context, Intent intent) {
                        // It also comes for each change of voltage or temperature.
                        JSONObject now = battery(intent);
                        if (!String.valueOf(now).equals(String.valueOf(battery))) {
                            battery = now;
                            bridge.report("battery", "battery", now);
                        }
                    }
                },
                new IntentFilter(Intent.ACTION_BATTERY_CHANGED));
    }

    private static JSONObject battery(Intent state) {
        int level = state.getIntExtra(BatteryManager.EXTRA_LEVEL, -1);
        int scale = state.getIntExtra(BatteryManager.EXTRA_SCALE, 0);
        if (!state.getBooleanExtra(BatteryManager.EXTRA_PRESENT, true) || level < 0 || scale <= 0) {
            return null;
        }
        boolean plugged = state.getIntExtra(BatteryManager.EXTRA_PLUGGED, 0) != 0;
        return Json.of("percent", Math.min(100, 100 * level / scale), "charging", plugged);
    }

    private JSONObject read(JSONObject sensors) throws JSONException, InterruptedException {
        KeyguardManager keyguard = app.getSystemService(KeyguardManager.class);
        ConnectivityManager networks = app.getSystemService(ConnectivityManager.class);
        NetworkCapabilities network = networks.getNetworkCapabilities(networks.getActiveNetwork());
        return Json.of(
                "battery", battery,
                "screen_on", app.getSystemService(PowerManager.class).isInteractive(),
                "locked", keyguard.isKeyguardLocked(),
                "has_pin", keyguard.isDeviceSecure(),
                "network", network == null ? "none" : kind(network),
                "online",
                        network != null
                                && network.hasCapability(
                                        NetworkCapabilities.NET_CAPABILITY_VALIDATED),
                "playing", playing(),
                "sensors", readings(sensors));
    }

    private static String kind(NetworkCapabilities network) {
        if (network.hasTransport(NetworkCapabilities.TRANSPORT_WIFI)) {
            return "wifi";
        }
        return network.hasTransport(NetworkCapabilities.TRANSPORT_CELLULAR) ? "mobile" : "other";
    }

    /** Android names the track only to an app that may read notifications. */
    private JSONObject playing() {
        if (app.listener != null) {
            MediaSessionManager sessions = app.getSystemService(MediaSessionManager.class);
            for (MediaController session : sessions.getActiveSessions(Listener.name(app))) {
                PlaybackState state = session.getPlaybackState();
                MediaMetadata track = session.getMetadata();
                if (track != null
                        && state != null
                        && state.getState() == PlaybackState.STATE_PLAYING) {
                    return Json.of(
                            "package", session.getPackageName(),
                            "title", track.getText(MediaMetadata.METADATA_KEY_TITLE),
                            "artist", track.getText(MediaMetadata.METADATA_KEY_ARTIST));
                }
            }
        }
        return app.getSystemService(AudioManager.class).isMusicActive() ? new JSONObject() : null;
    }

    /** The first reading of each wanted type, under the name that it was asked by. */
    private JSONObject readings(JSONObject wanted) throws JSONException, InterruptedException {
        SensorManager manager = app.getSystemService(SensorManager.class);
        Map<Integer, float[]> first = new ConcurrentHashMap<>();
        Semaphore arrived = new Semaphore(0);
        SensorEventListener listener =
                new SensorEventListener() {
                    @Override
                    public void onSensorChanged(SensorEvent event) {
                        if (first.putIfAbsent(event.sensor.getType(), event.values.clone())
                                == null) {
                            arrived.release();
                        }
                    }

                    @Override
                    public void onAccuracyChanged(Sensor sensor, int accuracy) {}
                };
        JSONArray names = wanted.length() == 0 ? new JSONArray() : wanted.names();
        int present = 0;
        for (int i = 0; i < names.length(); i++) {
            Sensor sensor = manager.getDefaultSensor(wanted.getInt(names.getString(i)));
            if (sensor != null
                    && manager.registerListener(listener, sensor, SensorManager.SENSOR_DELAY_UI)) {
                present++;
            }
        }
        try {
            arrived.tryAcquire(present, SENSOR_WAIT_MS, TimeUnit.MILLISECONDS);
        } finally {
            manager.unregisterListener(listener);
        }
        JSONObject readings = new JSONObject();
        for (int i = 0; i < names.length(); i++) {
            float[] values = first.get(wanted.getInt(names.getString(i)));
            readings.put(names.getString(i), values == null ? null : new JSONArray(values));
        }
        return readings;
    }
}
