package dev.tapline;

import android.security.keystore.KeyGenParameterSpec;
import android.security.keystore.KeyProperties;
import android.util.AtomicFile;
import android.util.Base64;
import android.util.Log;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyStore;
import java.security.ProviderException;
import java.security.SecureRandom;

import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.spec.GCMParameterSpec;

/**
 * The key that the core seals secrets with. On disk it is wrapped by one that stays in the
 * Keystore.
 */
final class DataKey {
    private static final String STORE = "AndroidKeyStore";
    private static final String ALIAS = "tapline";
    private static final String CIPHER = "AES/GCM/NoPadding";
    private static final int IV_BYTES = 12;
    private static final int TAG_BYTES = 16;

    private DataKey() {}

    /** In Base64. Null if the Keystore fails, which may pass, so nothing is replaced then. */
    static String load(File folder) {
        AtomicFile file = new AtomicFile(new File(folder, "data.key"));
        try {
            KeyStore store = KeyStore.getInstance(STORE);
            store.load(null);
            Key wrapper = store.getKey(ALIAS, null);
            byte[] key =
                    wrapper != null && file.getBaseFile().exists() ? unwrap(file, wrapper) : null;
            if (key == null) {
                key = create(file, wrapper != null ? wrapper : newWrapper());
            }
            return Base64.encodeToString(key, Base64.NO_WRAP);
        } catch (GeneralSecurityException | IOException | ProviderException failure) {
            Log.e(App.TAG, "The Keystore failed", failure);
            return null;
        }
    }

    /** Null if the file is damaged, or was wrapped by a key that is lost. */
    private static byte[] unwrap(AtomicFile file, Key wrapper)
            throws GeneralSecurityException, IOException {
        byte[] stored = file.readFully();
        if (stored.length < IV_BYTES + TAG_BYTES) {
            return null;
        }
        Cipher cipher = Cipher.getInstance(CIPHER);
        cipher.init(
                Cipher.DECRYPT_MODE,
                wrapper,
                new GCMParameterSpec(8 * TAG_BYTES, stored, 0, IV_BYTES));
        try {
            return cipher.doFinal(stored, IV_BYTES, stored.length - IV_BYTES);
        } catch (AEADBadTagException lost) {
            return null;
        }
    }

    private static byte[] create(AtomicFile file, Key wrapper)
            throws GeneralSecurityException, IOException {
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        Cipher cipher = Cipher.getInstance(CIPHER);
        // The Keystore rejects an IV of the caller's choosing.
        cipher.init(Cipher.ENCRYPT_MODE, wrapper);
        byte[] wrapped = cipher.doFinal(key);
        FileOutputStream out = file.startWrite();
        out.write(cipher.getIV());
        out.write(wrapped);
        file.finishWrite(out);
        return key;
    }

    /** It needs no unlocked device, since the bot must work while the phone is locked. */
    private static Key newWrapper() throws GeneralSecurityException {
        KeyGenerator generator = KeyGenerator.getInstance(KeyProperties.KEY_ALGORITHM_AES, STORE);
        generator.init(
                new KeyGenParameterSpec.Builder(
                                ALIAS,
                                KeyProperties.PURPOSE_ENCRYPT | KeyProperties.PURPOSE_DECRYPT)
                        .setBlockModes(KeyProperties.BLOCK_MODE_GCM)
                        .setEncryptionPaddings(KeyProperties.ENCRYPTION_PADDING_NONE)
                        .setKeySize(256)
                        .build());
        return generator.generateKey();
    }
}
