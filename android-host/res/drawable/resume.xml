<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="20dp" android:height="20dp" android:viewportWidth="24" android:viewportHeight="24">
    <path
        android:pathData="M8.5,6l10,6l-10,6z"
        android:fillColor="@color/accent" android:strokeColor="@color/accent"
        android:strokeWidth="2.5" android:strokeLineJoin="round" android:strokeLineCap="round" />
</vector>
