<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="20dp" android:height="20dp" android:viewportWidth="24" android:viewportHeight="24">
    <path
        android:pathData="M7,6h2v12h-2z M15,6h2v12h-2z"
        android:fillColor="@color/ink" android:strokeColor="@color/ink"
        android:strokeWidth="2.5" android:strokeLineJoin="round" android:strokeLineCap="round" />
</vector>
