<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="wrap_content">

    <LinearLayout
        android:layout_width="match_parent" android:layout_height="wrap_content"
        android:orientation="vertical" android:paddingHorizontal="24dp" android:paddingTop="12dp">

        <TextView
            android:id="@+id/text" android:layout_width="match_parent" android:layout_height="wrap_content"
            android:textColor="@color/ink" android:textSize="14sp" />

        <EditText
            android:id="@+id/pin" android:layout_width="match_parent" android:layout_height="56dp"
            android:imeOptions="actionDone|flagNoPersonalizedLearning" android:importantForAutofill="no"
            android:inputType="numberPassword" android:saveEnabled="false" />
    </LinearLayout>
</ScrollView>
