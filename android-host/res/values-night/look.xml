<resources>
    <color name="accent">#5ED6C2</color>
    <color name="page">#0E1312</color>
    <color name="card">#1D2625</color>
    <color name="well">#2C3836</color>
    <color name="edge">#33FFFFFF</color>
    <color name="ink">#E8F0EE</color>
    <color name="faint">#A3B3B0</color>
    <color name="danger">#FF8A80</color>
    <color name="on_accent">#04302A</color>
    <bool name="light">false</bool>

    <style name="Base" parent="android:Theme.Material.NoActionBar" />
</resources>
