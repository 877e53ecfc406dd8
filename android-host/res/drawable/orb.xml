<shape xmlns:android="http://schemas.android.com/apk/res/android" android:shape="oval">
    <gradient android:angle="315" android:startColor="#19B59B" android:endColor="#075E62" />
</shape>
