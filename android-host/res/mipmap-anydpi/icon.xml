<adaptive-icon xmlns:android="http://schemas.android.com/apk/res/android">
    <background android:drawable="@drawable/ground" />
    <foreground><inset android:drawable="@drawable/mark" android:inset="28%" /></foreground>
    <monochrome><inset android:drawable="@drawable/mark" android:inset="28%" /></monochrome>
</adaptive-icon>
