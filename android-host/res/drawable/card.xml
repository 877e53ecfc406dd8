<shape xmlns:android="http://schemas.android.com/apk/res/android">
    <solid android:color="@color/card" />
    <stroke android:width="1px" android:color="@color/edge" />
    <corners android:radius="26dp" />
</shape>
