<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:id="@+id/frame" android:layout_width="match_parent" android:layout_height="match_parent"
    android:background="#52000000" android:fitsSystemWindows="true" android:keepScreenOn="true">

    <LinearLayout
        android:id="@+id/card" android:layout_width="@dimen/card" android:layout_height="wrap_content"
        android:layout_gravity="bottom|center_horizontal" android:layout_marginBottom="32dp"
        android:background="@drawable/card" android:clipToPadding="false" android:elevation="4dp"
        android:gravity="center_vertical" android:padding="16dp">

        <ImageView
            android:id="@+id/microphone" android:layout_width="52dp" android:layout_height="52dp"
            android:background="@drawable/orb" android:contentDescription="@string/speak"
            android:padding="13dp" android:src="@drawable/microphone" android:tint="#FFFFFF" />

        <LinearLayout
            android:layout_width="0dp" android:layout_height="wrap_content" android:layout_weight="1"
            android:orientation="vertical" android:paddingStart="16dp">

            <TextView android:id="@+id/title" style="@style/Title" android:text="@string/starting" android:textSize="16sp" />

            <TextView
                android:id="@+id/text" style="@style/Detail" android:hint="@string/order_hint"
                android:maxLines="4" android:textColorHint="@color/faint" android:textSize="14sp" />
        </LinearLayout>
    </LinearLayout>
</FrameLayout>
