"""What the library in the APK must do before it may ship."""

from phone import CHECKABLE, CHECKED, CLICKABLE, View
from rig import LIBRARY, Case, JavaError


class Library(Case):
    def flip_a_switch(self) -> None:
        switch = View("Switch", "Night light 夜灯", (100, 900, 980, 1100), CLICKABLE | CHECKABLE)
        self.phone.views = [View("TextView", "Lamp", (100, 200, 980, 300)), switch]
        self.servers.model_calls("tap", text=switch.text)
        self.servers.model_calls("finish", summary="夜灯 is on 🌙", success=True)
        self.servers.owner_says("make it cosy in here")
        self.until_owner_reads("夜灯 is on 🌙")
        self.assertTrue(switch.flags & CHECKED)
        self.assertIn(switch.text, self.servers.model_requests()[0])

    def test_a_telegram_message_over_tls_becomes_a_tap_and_a_reply(self) -> None:
        app = self.launch()
        app.start()
        self.flip_a_switch()
        self.servers.owner_says("/screenshot")
        self.until_owner_reads("(photo)")
        app.stop()
        self.assertEqual(len(self.phone.taps), 1)
        self.assertNotIn("E Tapline", (self.folder / "log").read_text())

    def test_a_restart_after_a_kill_keeps_the_history_and_runs_nothing_twice(self) -> None:
        app = self.launch()
        app.start()
        self.flip_a_switch()
        app.kill()
        self.launch().start()
        self.servers.owner_says("/last")
        self.until_owner_reads("make it cosy in here")
        self.assertEqual(len(self.phone.taps), 1)

    def test_a_panic_becomes_an_exception_and_the_process_lives_on(self) -> None:
        app = self.launch()
        (self.folder / "clock-fault").touch()
        with self.assertRaisesRegex(JavaError, "threw: java.lang.RuntimeException.*panic"):
            app.start()
        self.assertIn("panic at", (self.folder / "last-failure").read_text())
        app.start()
        self.flip_a_switch()

    def test_the_rig_refuses_a_library_that_does_not_name_libandroid(self) -> None:
        broken = self.folder / LIBRARY.name
        broken.write_bytes(LIBRARY.read_bytes().replace(b"libandroid.so\0", b"libc.so".ljust(14, b"\0")))
        with self.assertRaisesRegex(JavaError, "undefined symbol: android_setsocknetwork"):
            self.launch(broken).start()
