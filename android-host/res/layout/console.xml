<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:id="@+id/frame" android:layout_width="match_parent" android:layout_height="match_parent">

    <TextView
        android:id="@+id/text" android:layout_width="wrap_content" android:layout_height="wrap_content"
        android:layout_gravity="center" android:padding="32dp"
        android:text="@string/starting" android:textColor="@color/faint" android:textSize="16sp" />

    <Button
        android:id="@+id/share" android:layout_width="wrap_content" android:layout_height="wrap_content"
        android:layout_gravity="bottom|center_horizontal" android:layout_margin="32dp"
        android:text="@string/share_report" android:visibility="gone" />

    <WebView
        android:id="@+id/web" android:layout_width="match_parent" android:layout_height="match_parent"
        android:visibility="gone" />
</FrameLayout>
