<resources>
    <color name="brand">#0B7D6E</color>
    <color name="accent">#0B7D6E</color>
    <color name="page">#F3F5F4</color>
    <color name="card">#FFFFFF</color>
    <color name="well">#EAF1EF</color>
    <color name="edge">#1F000000</color>
    <color name="ink">#14201E</color>
    <color name="faint">#566562</color>
    <color name="danger">#C4302B</color>
    <color name="on_accent">#FFFFFF</color>
    <bool name="light">true</bool>
    <dimen name="card">308dp</dimen>

    <style name="Base" parent="android:Theme.Material.Light.NoActionBar" />

    <style name="Tapline" parent="Base">
        <item name="android:colorAccent">@color/accent</item>
        <item name="android:windowBackground">@color/page</item>
        <item name="android:statusBarColor">@color/page</item>
        <item name="android:navigationBarColor">@color/page</item>
        <item name="android:windowLightStatusBar">@bool/light</item>
        <item name="android:windowLightNavigationBar">@bool/light</item>
    </style>

    <style name="Invisible" parent="android:Theme.Translucent.NoTitleBar">
        <item name="android:windowAnimationStyle">@null</item>
    </style>

    <style name="Title" parent="">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:ellipsize">end</item>
        <item name="android:maxLines">1</item>
        <item name="android:fontFamily">sans-serif-medium</item>
        <item name="android:textColor">@color/ink</item>
        <item name="android:textSize">14sp</item>
    </style>

    <style name="Detail" parent="Title">
        <item name="android:fontFamily">sans-serif</item>
        <item name="android:textColor">@color/faint</item>
        <item name="android:textSize">13sp</item>
    </style>

    <style name="Round" parent="">
        <item name="android:layout_width">48dp</item>
        <item name="android:layout_height">48dp</item>
        <item name="android:background">@drawable/round</item>
        <item name="android:scaleType">center</item>
    </style>
</resources>
