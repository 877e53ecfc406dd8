<shape xmlns:android="http://schemas.android.com/apk/res/android">
    <solid android:color="@color/well" />
    <corners android:radius="22dp" />
</shape>
