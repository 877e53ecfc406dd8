<!-- A TV's launcher shows this in place of the icon and its label. -->
<layer-list xmlns:android="http://schemas.android.com/apk/res/android">
    <item android:drawable="@drawable/ground" android:width="160dp" android:height="90dp" android:gravity="center" />
    <item android:drawable="@drawable/mark" android:width="40dp" android:height="40dp" android:gravity="center" android:right="92dp" />
    <item android:gravity="center" android:left="48dp">
        <vector android:width="84dp" android:height="30dp" android:viewportWidth="84" android:viewportHeight="30">
            <path
                android:strokeColor="#FFFFFF" android:strokeWidth="2.4"
                android:strokeLineCap="round" android:strokeLineJoin="round"
                android:pathData="M2,6h12 M8,6v16 M24,12v10 M24,17a5,5 0 1 0 -10,0a5,5 0 1 0 10,0
                    M29,12v15.5 M29,17a5,5 0 1 0 10,0a5,5 0 1 0 -10,0 M44,6v16 M49.5,12v10 M49.5,7v0.1
                    M55,12v10 M55,16.5a4.5,4.5 0 0 1 9,0v5.5 M68.5,17h10a5,5 0 1 0 -1.5,3.6" />
        </vector>
    </item>
</layer-list>
