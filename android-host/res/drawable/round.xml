<ripple xmlns:android="http://schemas.android.com/apk/res/android" android:color="@color/edge">
    <item><inset android:drawable="@drawable/well" android:inset="5dp" /></item>
</ripple>
