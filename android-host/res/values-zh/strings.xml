<resources>
    <string name="driver_description">你下达任务后，Tapline 会读取屏幕，并替你点击和输入。任务期间，屏幕内容会发送给你选择的模型，密码除外。</string>
    <string name="running">Tapline 正在运行</string>
    <string name="starting">正在启动…</string>
    <string name="no_core">Tapline 无法启动。请安装适用于本设备的 APK 后重试。\n\n%s</string>
    <string name="not_saved">未能保存。请在“设备”页面中允许“文件”。</string>
    <string name="channel_status">运行状态</string>
    <string name="channel_quiet">通知</string>
    <string name="channel_loud">询问与提醒</string>
    <string name="order_hint">要我做什么？</string>
    <string name="speak">语音输入</string>
    <string name="send">发送</string>
    <string name="pause">暂停</string>
    <string name="resume">继续</string>
    <string name="stop">停止</string>
    <string name="not_now">现在不行</string>
    <string name="no_picker">手机上没有可以选择文件的应用。</string>
    <string name="share_report">分享报告</string>
    <string name="test_running">正在测试这部手机，请不要触摸屏幕。</string>
    <string name="test_switch">用于点击的开关</string>
    <string name="test_field">用于输入的输入框</string>
</resources>
