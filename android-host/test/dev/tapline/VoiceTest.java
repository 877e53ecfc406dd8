package dev.tapline;

import static dev.tapline.Fakes.call;
import static dev.tapline.Fakes.finish;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.Manifest;
import android.accessibilityservice.AccessibilityService;
import android.app.Activity;
import android.app.Notification;
import android.app.role.RoleManager;
import android.content.ComponentName;
import android.content.Intent;
import android.content.IntentFilter;
import android.net.Uri;
import android.os.Build;
import android.os.Bundle;
import android.os.Process;
import android.provider.Settings;
import android.speech.RecognitionService;
import android.speech.SpeechRecognizer;
import android.speech.tts.TextToSpeech;
import android.webkit.WebView;
import android.widget.TextView;

import org.junit.Before;
import org.junit.Test;
import org.robolectric.Robolectric;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowAudioRecord;
import org.robolectric.shadows.ShadowRoleManager;
import org.robolectric.shadows.ShadowSpeechRecognizer;
import org.robolectric.shadows.ShadowTextToSpeech;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** Spoken tasks and the car, from Android's recogniser or microphone to its voice. */
public class VoiceTest extends Rig {
    private static final String WAKE = "countdown_seconds = 0\n[voice]\nwake = true";

    private SpeechRecognizer used;
    private boolean voiceStarted;

    @Before
    public void allowTheMicrophone() {
        shadowOf(app).grantPermissions(Manifest.permission.RECORD_AUDIO);
        ShadowSpeechRecognizer.setIsOnDeviceRecognitionAvailable(false);
    }

    @Test
    public void theFloatingMicrophoneGivesATaskWhoseAnswerIsSpoken() throws IOException {
        installRecogniser();
        start();
        new NotesApp(system);
        fakes.modelReplies(finish("You have **one** note."));
        until("the button shows", () -> shown(R.id.handle) != null);
        shown(R.id.handle).performClick();
        shown(R.id.speak).performClick();
        ActivityController<ListenActivity> card =
                Robolectric.buildActivity(
                                ListenActivity.class, shadowOf(app).getNextStartedActivity())
                        .setup();
        ShadowSpeechRecognizer recogniser = nextRecogniser();
        recogniser.triggerOnPartialResults(words("count my"));
        TextView text = card.get().findViewById(R.id.text);
        until("the words show", () -> "count my".contentEquals(text.getText()));
        recogniser.triggerOnResults(words("count my notes for me"));
        untilSpoken("You have one note.");
        untilSpoken("I changed nothing on the phone.");
        assertTrue(recogniser.isDestroyed() && card.get().isFinishing());
    }

    @Test
    public void withoutARecogniserTheCoreDetectsSpeechAndAsksTheService() throws IOException {
        Utterance utterance = new Utterance();
        ShadowAudioRecord.setSourceProvider(microphone -> utterance);
        start();
        new NotesApp(system);
        Robolectric.buildActivity(ListenActivity.class).setup();
        until(
                "the phone goes back",
                () -> system.keys.contains(AccessibilityService.GLOBAL_ACTION_BACK));
    }

    @Test
    public void aLockedPhoneTakesNoTaskAndAClosedCardNoWords() throws IOException {
        installRecogniser();
        start();
        ActivityController<ListenActivity> card =
                Robolectric.buildActivity(ListenActivity.class).setup();
        ShadowSpeechRecognizer abandoned = nextRecogniser();
        card.pause();
        until("the microphone is closed", abandoned::isDestroyed);

        Robolectric.buildActivity(ListenActivity.class).setup();
        ShadowSpeechRecognizer recogniser = nextRecogniser();
        lockWithPin(true);
        recogniser.triggerOnResults(words("tell me my battery level"));
        untilSpoken("Unlock the phone first.");
        assertTrue(fakes.requests().isEmpty());
    }

    @Test
    public void aVoiceAnswersNoQuestionAndTheRefusalIsNotSpoken() throws IOException {
        installRecogniser();
        start();
        new NotesApp(system);
        fakes.modelReplies(call("ask_user", "question", "Shall I?"));
        fakes.ownerSays("tidy up my notes");
        untilOwnerReads("Shall I?");
        Robolectric.buildActivity(ListenActivity.class).setup();
        nextRecogniser().triggerOnResults(words("yes"));
        until("the refusal shows", () -> notification("voice") != null);
        assertTrue(
                notification("voice")
                        .extras
                        .getCharSequence(Notification.EXTRA_BIG_TEXT)
                        .toString()
                        .contains("a voice cannot answer"));
        fakes.ownerSays("no, thanks");
        untilOwnerReads("The script is over.");
        assertTrue(fakes.requests().get(1).contains("no, thanks"));
        assertNull(ShadowTextToSpeech.getLastTextToSpeechInstance());
    }

    @Test
    public void theAssistantGestureListensOnlyOnceTaplineIsChosen() throws IOException {
        start();
        assertTrue(assist().isFinishing());
        if (Build.VERSION.SDK_INT >= 30) {
            ShadowRoleManager.addRoleHolder(
                    RoleManager.ROLE_ASSISTANT, "dev.tapline", Process.myUserHandle());
        } else {
            Settings.Secure.putString(
                    app.getContentResolver(), "assistant", "dev.tapline/.Assistant");
        }
        assertFalse(assist().isFinishing());
    }

    @Test
    @Config(sdk = 36)
    public void theWakePhraseIsHeardOnlyWhileThePhoneIsOpen() throws IOException {
        ShadowSpeechRecognizer.setIsOnDeviceRecognitionAvailable(true);
        start(WAKE);
        new NotesApp(system);
        nextRecogniser().triggerOnResults(words("go home"));
        nextRecogniser().triggerOnError(SpeechRecognizer.ERROR_NO_MATCH);
        ShadowSpeechRecognizer waiting = nextRecogniser();
        lockWithPin(true);
        until("the microphone is closed", waiting::isDestroyed);
        lockWithPin(false);
        nextRecogniser().triggerOnResults(words("hey tap line"));
        untilSpoken("Yes?");
        assertTrue(system.keys.isEmpty());
        nextRecogniser().triggerOnResults(words("go back"));
        until(
                "the phone goes back",
                () -> system.keys.contains(AccessibilityService.GLOBAL_ACTION_BACK));
        assertTrue(app.backgroundMicrophone);
    }

    @Test
    public void theAppsCarPageUsesThePhonesOwnMicrophone()
            throws IOException, InterruptedException {
        installRecogniser();
        start(WAKE);
        WebView web =
                Robolectric.buildActivity(ConsoleActivity.class)
                        .setup()
                        .get()
                        .findViewById(R.id.web);
        until("the console is loaded", () -> shadowOf(web).getLastLoadedUrl() != null);
        String link = shadowOf(web).getLastLoadedUrl();
        String address = "://" + Uri.parse(link).getAuthority();
        HttpClient client = HttpClient.newHttpClient();
        URI signIn = URI.create(link.replace("/signin", "/api/signin"));
        HttpRequest follow =
                HttpRequest.newBuilder(signIn).POST(HttpRequest.BodyPublishers.noBody()).build();
        String signedIn = client.send(follow, HttpResponse.BodyHandlers.ofString()).body();
        String session = "Session " + signedIn.split("\"")[3];
        String form =
                client.send(
                                HttpRequest.newBuilder(
                                                URI.create("http" + address + "/api/settings"))
                                        .header("Authorization", session)
                                        .build(),
                                HttpResponse.BodyHandlers.ofString())
                        .body();
        // This phone's recogniser might send sound away, so it never waits for the phrase.
        assertTrue(form.contains("Speak answers") && !form.contains("Wake phrase"));
        assertNull(ShadowSpeechRecognizer.getLatestSpeechRecognizer());

        WebSocket page =
                client.newWebSocketBuilder()
                        .header("Authorization", session)
                        .header("User-Agent", web.getSettings().getUserAgentString())
                        .buildAsync(
                                URI.create("ws" + address + "/api/listen?to=car&lang=zh"),
                                new WebSocket.Listener() {})
                        .join();
        ShadowSpeechRecognizer recogniser = nextRecogniser();
        page.sendText("\"release\"", true);
        recogniser.triggerOnResults(words("钱进"));
        untilSpoken("前进");
        until("the car has driven", () -> fakes.carOrders().size() >= 2);
        assertEquals(List.of("forw_100", "stop_50"), fakes.carOrders());
    }

    private Activity assist() {
        Intent gesture =
                new Intent(Intent.ACTION_ASSIST).setClassName(app, "dev.tapline.Assistant");
        return Robolectric.buildActivity(ListenActivity.class, gesture).create().get();
    }

    private void installRecogniser() {
        ComponentName service = new ComponentName("example.speech", "example.speech.Service");
        shadowOf(app.getPackageManager()).addServiceIfNotPresent(service);
        shadowOf(app.getPackageManager())
                .addIntentFilterForService(
                        service, new IntentFilter(RecognitionService.SERVICE_INTERFACE));
    }

    private ShadowSpeechRecognizer nextRecogniser() {
        until(
                "a recogniser listens",
                () -> {
                    SpeechRecognizer latest = ShadowSpeechRecognizer.getLatestSpeechRecognizer();
                    return latest != null
                            && latest != used
                            && !shadowOf(latest).isDestroyed()
                            && shadowOf(latest).getLastRecognizerIntent() != null;
                });
        used = ShadowSpeechRecognizer.getLatestSpeechRecognizer();
        return shadowOf(used);
    }

    private void untilSpoken(String text) {
        until(
                "the phone says: " + text,
                () -> {
                    TextToSpeech voice = ShadowTextToSpeech.getLastTextToSpeechInstance();
                    if (voice != null && !voiceStarted) {
                        voiceStarted = true;
                        shadowOf(voice).getOnInitListener().onInit(TextToSpeech.SUCCESS);
                    }
                    return voice != null
                            && String.join(" ", shadowOf(voice).getSpokenTextList()).contains(text);
                });
    }

    private static Bundle words(String text) {
        Bundle results = new Bundle();
        results.putStringArrayList(
                SpeechRecognizer.RESULTS_RECOGNITION, new ArrayList<>(List.of(text)));
        return results;
    }

    /** Half a second of loud noise, then silence. */
    private static final class Utterance implements ShadowAudioRecord.AudioRecordSource {
        private int reads;

        @Override
        public int readInByteArray(byte[] sound, int offset, int length, boolean blocking) {
            LockSupport.parkNanos(20_000_000);
            if (reads++ < 5) {
                new Random(reads).nextBytes(sound);
            } else {
                Arrays.fill(sound, (byte) 0);
            }
            return length;
        }
    }
}
