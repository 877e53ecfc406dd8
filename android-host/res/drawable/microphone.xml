<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="22dp" android:height="22dp" android:viewportWidth="24" android:viewportHeight="24">
    <path
        android:pathData="M9,6a3,3 0,0 1,6 0v5a3,3 0,0 1,-6 0z M5.5,11a6.5,6.5 0,0 0,13 0 M12,17.5V21"
        android:strokeColor="@color/accent" android:strokeWidth="2"
        android:strokeLineJoin="round" android:strokeLineCap="round" />
</vector>
