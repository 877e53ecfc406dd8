package dev.tapline;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;

import org.junit.Test;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Base64;

public class DataKeyTest extends Rig {
    @Test
    public void theKeyOutlastsAPassingFaultAndIsReplacedOnlyWhenLost() throws IOException {
        File folder = app.getNoBackupFilesDir();
        String key = DataKey.load(folder);
        String stored =
                Files.readString(
                        new File(folder, "data.key").toPath(), StandardCharsets.ISO_8859_1);
        assertFalse(
                stored.contains(
                        new String(Base64.getDecoder().decode(key), StandardCharsets.ISO_8859_1)));

        FakeKeystore.failing = true;
        assertNull(DataKey.load(folder));
        FakeKeystore.failing = false;
        assertEquals(key, DataKey.load(folder));

        FakeKeystore.KEYS.clear();
        String next = DataKey.load(folder);
        assertNotNull(next);
        assertNotEquals(key, next);
        assertEquals(next, DataKey.load(folder));

        Files.write(new File(folder, "data.key").toPath(), new byte[3]);
        assertNotNull(DataKey.load(folder));
    }
}
