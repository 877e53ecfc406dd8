package dev.tapline;

import static dev.tapline.Fakes.call;
import static dev.tapline.Fakes.finish;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.app.AlertDialog;
import android.graphics.Rect;
import android.text.InputType;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import android.widget.Button;
import android.widget.EditText;
import android.widget.FrameLayout;
import android.widget.LinearLayout;
import android.widget.ScrollView;
import android.widget.Switch;

import org.junit.Before;
import org.junit.Test;
import org.robolectric.Robolectric;
import org.robolectric.annotation.Config;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Tasks on Android's real widgets, judged by the widgets' own state. */
@Config(sdk = 36)
public class WidgetsTest extends Rig {
    private Widgets widgets;
    private LinearLayout page;

    @Before
    public void openApp() throws IOException {
        start();
        widgets = new Widgets(this);
        page = new LinearLayout(widgets.context);
        page.setOrientation(LinearLayout.VERTICAL);
        ScrollView scroll = new ScrollView(widgets.context);
        scroll.addView(page);
        widgets.activity.setContentView(scroll);
    }

    @Override
    void tick() {
        super.tick();
        if (widgets != null) {
            widgets.passEvents();
        }
    }

    @Test
    public void aSwitchFarDownAListIsFlipped() {
        List<Switch> switches = new ArrayList<>();
        for (int i = 1; i <= 60; i++) {
            Switch row = new Switch(widgets.context);
            row.setText(i == 47 ? "Night light" : "Option " + i);
            row.setMinHeight(180);
            switches.add(row);
            page.addView(row);
        }
        fakes.modelReplies(
                call("scroll_to_find", "text", "Night light"),
                call("tap", "text", "Night light", "state", "on"));
        run("turn on the night light");
        assertEquals(
                List.of(switches.get(46)), switches.stream().filter(Switch::isChecked).toList());
        assertFalse(fakes.requests().get(0).contains("Night light\""));
    }

    @Test
    public void anOwnerTypesASecretIntoAPasswordFieldFromTheChat() {
        EditText password = field("Password");
        password.setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD);
        fakes.modelReplies(call("input_text", "into", "Password", "text", "?"));
        fakes.ownerSays("sign in");
        untilOwnerReads("needs a password");
        fakes.ownerSays("secret hunter2-秘密");
        untilOwnerReads("type a secret");
        assertEquals("hunter2-秘密", password.getText().toString());
        fakes.ownerSays("continue");
        untilOwnerReads("Done ·");
        assertFalse((fakes.requests() + fakes.chat()).contains("hunter2"));
    }

    @Test
    public void aFormIsFilledInChineseAndItsPasswordStaysSecret() {
        EditText name = field("姓名");
        EditText address = field("地址");
        address.setText("旧地址");
        EditText password = field("密码");
        password.setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD);
        password.setText("hunter2-秘密");
        fakes.modelReplies(
                call("input_text", "into", "姓名", "text", "张三 🐼"),
                call("input_text", "into", "地址", "text", "北京市朝阳区"),
                call("find_node_info", "text", "密码"));
        run("帮我填表");
        assertEquals("张三 🐼", name.getText().toString());
        assertEquals("北京市朝阳区", address.getText().toString());
        String all = fakes.requests() + fakes.chat();
        assertTrue(all, all.contains("北京市朝阳区") && all.contains("密码") && !all.contains("hunter2"));
    }

    @Test
    public void aPageOfEndlessTextsIsReadOnlyInPart() {
        for (int i = 0; i < 100; i++) {
            Button wordy = new Button(widgets.context);
            wordy.setContentDescription(i + "的".repeat(20_000));
            page.addView(wordy, 100, 2);
        }
        run("say what this page is about");
        assertTrue(fakes.requests().get(0).contains("only part of the screen was read"));
    }

    @Test
    public void aDialogIsAnswered() {
        List<String> answers = new ArrayList<>();
        Button leave = new Button(widgets.context);
        leave.setText("Close draft");
        leave.setOnClickListener(
                view ->
                        new AlertDialog.Builder(widgets.activity)
                                .setMessage("Keep it for later?")
                                .setPositiveButton("Keep", (dialog, which) -> answers.add("keep"))
                                .setNegativeButton("Drop", (dialog, which) -> answers.add("drop"))
                                .show());
        page.addView(leave);
        fakes.modelReplies(call("tap", "text", "Close draft"));
        fakes.modelReplies(call("tap", "text", "Keep"));
        run("close my draft but keep the text");
        assertEquals(List.of("keep"), answers);
        assertTrue(fakes.requests().get(1).contains("Keep it for later?"));
    }

    @Test
    public void theFloatingButtonIsNeitherSeenNorTouched() {
        fakes.modelRepliesOnRelease(call("tap", "text", "Beneath"));
        fakes.modelReplies(finish("All done."));
        fakes.ownerSays("use the hidden control");
        until(
                "the button shows the task",
                () ->
                        shown(R.id.stop) != null
                                && shown(R.id.stop).getWidth() > 0
                                && !fakes.requests().isEmpty());
        Rect stop = Widgets.area(shown(R.id.stop));
        FrameLayout frame = new FrameLayout(widgets.context);
        widgets.activity.setContentView(frame);
        Switch beneath = new Switch(widgets.context);
        beneath.setText("Beneath");
        frame.addView(beneath, stop.width(), stop.height());
        until("the page is laid out", () -> frame.getWidth() > 0);
        beneath.setX(stop.left - Widgets.area(frame).left);
        beneath.setY(stop.top - Widgets.area(frame).top);
        fakes.release();
        untilOwnerReads("All done.");

        assertTrue(beneath.isChecked());
        assertFalse(fakes.requests().toString().contains("Working for"));
        View window = shown(R.id.handle).getRootView();
        assertEquals(
                0,
                ((LayoutParams) window.getLayoutParams()).flags & LayoutParams.FLAG_NOT_TOUCHABLE);
    }

    @Test
    public void theAppItselfIsNeitherSeenNorTouched() {
        Robolectric.buildActivity(ConsoleActivity.class)
                .setup()
                .get()
                .<android.widget.TextView>findViewById(R.id.text)
                .setContentDescription("Pairing code 4711");
        fakes.modelReplies(call("tap", "x", 200, "y", 600));
        run("tap in the middle of what you see");
        assertTrue(system.strokes.isEmpty());
        String all = fakes.requests().toString();
        assertTrue(all, all.contains("off limits.") && !all.contains("4711"));
    }

    private EditText field(String hint) {
        EditText field = new EditText(widgets.context);
        field.setHint(hint);
        page.addView(field);
        return field;
    }

    private void run(String order) {
        fakes.modelReplies(finish("All done."));
        fakes.ownerSays(order);
        untilOwnerReads("All done.");
    }
}
