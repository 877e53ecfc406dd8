package dev.tapline;

import android.content.ContentResolver;
import android.hardware.camera2.CameraAccessException;
import android.hardware.camera2.CameraCharacteristics;
import android.hardware.camera2.CameraManager;
import android.media.AudioManager;
import android.provider.Settings;
import android.view.KeyEvent;

/** The torch, volume, brightness and media keys. */
final class Adjustments {
    private final App app;
    private final AudioManager audio;

    Adjustments(App app) {
        this.app = app;
        audio = app.getSystemService(AudioManager.class);
    }

    void serve(Bridge bridge) {
        bridge.onCommand("torch", args -> torch(args.getBoolean("on")));
        bridge.onCommand(
                "volume",
                args -> audio.adjustVolume(args.getInt("direction"), AudioManager.FLAG_SHOW_UI));
        bridge.onQuery("most_volume", call -> audio.getStreamMaxVolume(AudioManager.STREAM_MUSIC));
        bridge.onQuery("set_volume", call -> setVolume(call.args.getInt("level")));
        bridge.onQuery("set_brightness", call -> setBrightness(call.args.getInt("level")));
        bridge.onCommand("media_key", args -> press(args.getInt("code")));
    }

    private void torch(boolean on) throws CameraAccessException, Refusal {
        CameraManager cameras = app.getSystemService(CameraManager.class);
        for (String id : cameras.getCameraIdList()) {
            CameraCharacteristics camera = cameras.getCameraCharacteristics(id);
            if (Boolean.TRUE.equals(camera.get(CameraCharacteristics.FLASH_INFO_AVAILABLE))) {
                cameras.setTorchMode(id, on);
                return;
            }
        }
        throw new Refusal(Refusal.UNSUPPORTED);
    }

    /** The level afterwards. */
    private int setVolume(int level) {
        audio.setStreamVolume(AudioManager.STREAM_MUSIC, level, 0);
        return audio.getStreamVolume(AudioManager.STREAM_MUSIC);
    }

    /** The level afterwards, or null without the permission. */
    private Integer setBrightness(int level) throws Settings.SettingNotFoundException {
        if (!Settings.System.canWrite(app)) {
            return null;
        }
        ContentResolver settings = app.getContentResolver();
        // Adaptive brightness would undo it at once.
        Settings.System.putInt(
                settings,
                Settings.System.SCREEN_BRIGHTNESS_MODE,
                Settings.System.SCREEN_BRIGHTNESS_MODE_MANUAL);
        Settings.System.putInt(settings, Settings.System.SCREEN_BRIGHTNESS, level);
        return Settings.System.getInt(settings, Settings.System.SCREEN_BRIGHTNESS);
    }

    private void press(int code) {
        audio.dispatchMediaKeyEvent(new KeyEvent(KeyEvent.ACTION_DOWN, code));
        audio.dispatchMediaKeyEvent(new KeyEvent(KeyEvent.ACTION_UP, code));
    }
}
