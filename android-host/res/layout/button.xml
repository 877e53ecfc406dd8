<!-- The padding leaves room for the card's shadow. -->
<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="wrap_content" android:layout_height="wrap_content"
    android:clipToPadding="false" android:padding="6dp">

    <LinearLayout
        android:id="@+id/card" android:layout_width="wrap_content" android:layout_height="wrap_content"
        android:background="@drawable/card" android:elevation="3dp"
        android:orientation="vertical" android:padding="2dp">

        <LinearLayout
            android:id="@+id/handle" android:layout_width="match_parent" android:layout_height="wrap_content"
            android:gravity="center_vertical">

            <ImageView
                android:layout_width="44dp" android:layout_height="44dp" android:layout_margin="2dp"
                android:background="@drawable/orb" android:contentDescription="@string/app_name"
                android:padding="9dp" android:src="@drawable/mark" />

            <LinearLayout
                android:id="@+id/status" android:layout_width="0dp" android:layout_height="wrap_content"
                android:layout_weight="1" android:orientation="vertical"
                android:paddingStart="8dp" android:paddingEnd="4dp">

                <TextView android:id="@+id/title" style="@style/Title" />

                <TextView android:id="@+id/text" style="@style/Detail" />
            </LinearLayout>

            <ImageButton android:id="@+id/pause" style="@style/Round" />

            <ImageButton
                android:id="@+id/stop" style="@style/Round"
                android:contentDescription="@string/stop" android:src="@drawable/stop" />
        </LinearLayout>

        <LinearLayout
            android:id="@+id/box" android:layout_width="match_parent" android:layout_height="wrap_content"
            android:layout_margin="4dp" android:background="@drawable/well" android:gravity="center_vertical">

            <EditText
                android:id="@+id/order" android:layout_width="0dp" android:layout_height="48dp"
                android:layout_weight="1" android:background="@null"
                android:hint="@string/order_hint" android:imeOptions="actionSend|flagNoExtractUi"
                android:importantForAutofill="no" android:inputType="text|textCapSentences"
                android:paddingStart="16dp" android:textColor="@color/ink"
                android:textColorHint="@color/faint" android:textSize="15sp" />

            <ImageButton
                android:id="@+id/speak" style="@style/Round"
                android:contentDescription="@string/speak" android:src="@drawable/microphone" />

            <ImageButton
                android:id="@+id/send" style="@style/Round"
                android:contentDescription="@string/send" android:src="@drawable/send" />
        </LinearLayout>
    </LinearLayout>
</FrameLayout>
