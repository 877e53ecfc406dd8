package dev.tapline;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.drawable.Drawable;
import android.view.View;
import android.widget.TextView;

import org.json.JSONException;
import org.junit.Test;
import org.robolectric.annotation.Config;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Draws the icon and the overlays for people to look at, and checks that they fit a small screen.
 */
@Config(sdk = 36)
public class PicturesTest extends Rig {
    private static final int WIDTH = 1080;

    private final Bitmap sheet = Bitmap.createBitmap(WIDTH, 2100, Bitmap.Config.ARGB_8888);
    private final Canvas canvas = new Canvas(sheet);

    @Test
    public void light() throws IOException, JSONException {
        draw(
                "light",
                "Working for Mia",
                "Step 3: tap “Night light”",
                "Mia needs this phone",
                "Turn on the night light and set it to end at seven");
    }

    @Test
    @Config(qualifiers = "+zh-night")
    public void dark() throws IOException, JSONException {
        draw("dark", "正在为 小敏 操作", "第 3 步：点击“护眼模式”", "小敏 要使用这部手机", "打开护眼模式，设成早上七点结束");
    }

    private void draw(String name, String who, String step, String warning, String order)
            throws IOException, JSONException {
        canvas.drawColor(app.getColor(R.color.page));
        icon(R.mipmap.icon, 40, 40, 260, 260);
        icon(R.mipmap.icon, 330, 100, 140, 140);
        icon(R.drawable.banner, 540, 35, 480, 270);
        canvas.translate(0, 340);

        Overlay overlay =
                new Overlay(org.robolectric.Robolectric.setupService(DriverService.class));
        overlay.showButton(
                Json.of(
                        "visible",
                        true,
                        "title",
                        "Tapline",
                        "text",
                        app.getString(R.string.running)));
        window(R.id.handle);
        shown(R.id.handle).performClick();
        window(R.id.handle);
        overlay.showButton(Json.of("visible", true, "busy", true, "title", who, "text", step));
        window(R.id.handle);
        overlay.showButton(
                Json.of(
                        "visible",
                        true,
                        "busy",
                        true,
                        "paused",
                        true,
                        "title",
                        app.getString(R.string.pause),
                        "text",
                        step));
        window(R.id.handle);
        overlay.showCountdown(Json.of("seconds", 4, "title", warning, "text", order));
        window(R.id.not_now);
        assertEquals("4", this.<TextView>shown(R.id.seconds).getText().toString());

        try (OutputStream out =
                new FileOutputStream(
                        new File(System.getProperty("tapline.pictures"), name + ".png"))) {
            sheet.compress(Bitmap.CompressFormat.PNG, 100, out);
        }
    }

    private void icon(int id, int left, int top, int width, int height) {
        Drawable icon = app.getDrawable(id);
        icon.setBounds(left, top, left + width, top + height);
        icon.draw(canvas);
    }

    private void window(int holding) {
        View root = shown(holding).getRootView();
        root.measure(View.MeasureSpec.UNSPECIFIED, View.MeasureSpec.UNSPECIFIED);
        root.layout(0, 0, root.getMeasuredWidth(), root.getMeasuredHeight());
        assertTrue(root.getWidth() <= 320 * 3);
        canvas.save();
        canvas.translate(WIDTH - 40 - root.getWidth(), 0);
        root.draw(canvas);
        canvas.restore();
        canvas.translate(0, root.getHeight() + 20);
    }
}
