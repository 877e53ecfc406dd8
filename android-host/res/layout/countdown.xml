<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="wrap_content" android:layout_height="wrap_content"
    android:clipToPadding="false" android:paddingHorizontal="4dp" android:paddingTop="72dp" android:paddingBottom="12dp">

    <LinearLayout
        android:layout_width="@dimen/card" android:layout_height="wrap_content"
        android:background="@drawable/card" android:elevation="4dp"
        android:orientation="vertical" android:padding="16dp">

        <LinearLayout android:layout_width="match_parent" android:layout_height="wrap_content" android:gravity="center_vertical">

            <TextView
                android:id="@+id/seconds" android:layout_width="52dp" android:layout_height="52dp"
                android:background="@drawable/orb" android:fontFamily="sans-serif-medium" android:gravity="center"
                android:textColor="#FFFFFF" android:textSize="24dp" />

            <LinearLayout
                android:layout_width="0dp" android:layout_height="wrap_content" android:layout_weight="1"
                android:orientation="vertical" android:paddingStart="14dp">

                <TextView android:id="@+id/title" style="@style/Title" android:maxLines="2" android:textSize="16sp" />

                <TextView android:id="@+id/text" style="@style/Detail" android:maxLines="3" android:textSize="14sp" />
            </LinearLayout>
        </LinearLayout>

        <Button
            android:id="@+id/not_now" android:layout_width="match_parent" android:layout_height="48dp"
            android:layout_marginTop="16dp" android:background="@drawable/filled"
            android:stateListAnimator="@null" android:text="@string/not_now" android:textAllCaps="false"
            android:textColor="@color/on_accent" android:textSize="15sp" />
    </LinearLayout>
</FrameLayout>
