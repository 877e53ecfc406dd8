<ripple xmlns:android="http://schemas.android.com/apk/res/android" android:color="@color/edge">
    <item>
        <shape>
            <solid android:color="@color/accent" />
            <corners android:radius="24dp" />
        </shape>
    </item>
</ripple>
