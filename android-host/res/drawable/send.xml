<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="20dp" android:height="20dp" android:viewportWidth="24" android:viewportHeight="24">
    <path
        android:pathData="M12,19V5 M12,5l-6,6 M12,5l6,6"
        android:fillColor="@color/accent" android:strokeColor="@color/accent"
        android:strokeWidth="2.5" android:strokeLineJoin="round" android:strokeLineCap="round" />
</vector>
