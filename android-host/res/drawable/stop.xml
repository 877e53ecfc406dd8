<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="20dp" android:height="20dp" android:viewportWidth="24" android:viewportHeight="24">
    <path
        android:pathData="M7,7h10v10h-10z"
        android:fillColor="@color/danger" android:strokeColor="@color/danger"
        android:strokeWidth="2.5" android:strokeLineJoin="round" android:strokeLineCap="round" />
</vector>
