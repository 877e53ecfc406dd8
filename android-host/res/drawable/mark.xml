<!-- A chat bubble with a tap in it. -->
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp" android:height="24dp" android:viewportWidth="24" android:viewportHeight="24">
    <path
        android:fillColor="#FFFFFF" android:fillType="evenOdd"
        android:pathData="M12,2a10,10 0 1 1 0,20H3.6a1.6,1.6 0 0 1 -1.6,-1.6V12A10,10 0 0 1 12,2z
            M12,5.8a6.2,6.2 0 1 0 0,12.4a6.2,6.2 0 1 0 0,-12.4z
            M12,7.6a4.4,4.4 0 1 0 0,8.8a4.4,4.4 0 1 0 0,-8.8z
            M12,9.5a2.5,2.5 0 1 0 0,5a2.5,2.5 0 1 0 0,-5z" />
</vector>
