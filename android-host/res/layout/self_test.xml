<!-- The core finds these views by their ids. -->
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:id="@+id/frame" android:layout_width="match_parent" android:layout_height="match_parent"
    android:focusableInTouchMode="true" android:keepScreenOn="true" android:orientation="vertical">

    <TextView
        style="@style/Title" android:maxLines="2" android:padding="24dp"
        android:text="@string/test_running" android:textSize="18sp" />

    <Switch
        android:id="@+id/test_switch" android:layout_width="match_parent" android:layout_height="56dp"
        android:layout_marginHorizontal="24dp" android:text="@string/test_switch" />

    <EditText
        android:id="@+id/test_field" android:layout_width="match_parent" android:layout_height="56dp"
        android:layout_marginHorizontal="20dp" android:hint="@string/test_field"
        android:importantForAutofill="no" android:inputType="text|textNoSuggestions" />

    <ListView
        android:id="@+id/test_list" android:layout_width="match_parent" android:layout_height="match_parent"
        android:layout_marginHorizontal="8dp" />
</LinearLayout>
