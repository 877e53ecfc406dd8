<!-- Only what Android shows by itself, or before the core runs. All other text comes from the core. -->
<resources>
    <string name="app_name">Tapline</string>
    <string name="driver_description">Tapline reads the screen, and taps and types for you, when you give it a task. During a task, what the screen shows goes to the model that you chose. Passwords never do.</string>
    <string name="running">Tapline is running</string>
    <string name="starting">Starting…</string>
    <string name="no_core">Tapline could not start. Install the APK that fits this device, then try again.\n\n%s</string>
    <string name="not_saved">Not saved. Allow Files on the Device page.</string>
    <string name="channel_status">Status</string>
    <string name="channel_quiet">Notices</string>
    <string name="channel_loud">Questions and alerts</string>
    <string name="order_hint">What should I do?</string>
    <string name="speak">Speak</string>
    <string name="send">Send</string>
    <string name="pause">Pause</string>
    <string name="resume">Resume</string>
    <string name="stop">Stop</string>
    <string name="not_now">Not now</string>
    <string name="no_picker">No app on this phone can pick a file.</string>
    <string name="share_report">Share the report</string>
    <string name="test_running">Testing this phone. Please do not touch the screen.</string>
    <string name="test_switch">A switch to tap</string>
    <string name="test_field">A field to type into</string>
</resources>
