package dev.tapline;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import android.os.Parcel;

import org.junit.Test;

import java.util.List;

/** The part of Shizuku mode that needs no Shizuku. */
public class ShellServiceTest extends Rig {
    @Test
    public void argumentsArriveUntouchedAndTheOutcomeComesBack() {
        Parcel reply =
                run(
                        60_000,
                        "sh",
                        "-c",
                        "printf 12345; printf %s \"$1\" >&2; exit 3",
                        "sh",
                        "it's $HOME; `id`");
        reply.readException();
        assertEquals(3, reply.readInt());
        assertEquals("it's $HOME; `id`", reply.readString());
        assertEquals(5, reply.readInt());
    }

    @Test
    public void aProgramThatHangsIsGivenUp() {
        assertThrows(IllegalStateException.class, () -> run(50, "sleep", "600"));
    }

    private static Parcel run(long limitMs, String... arguments) {
        Parcel request = Parcel.obtain();
        Parcel reply = Parcel.obtain();
        request.writeStringList(List.of(arguments));
        request.writeLong(limitMs);
        request.setDataPosition(0);
        new ShellService().onTransact(ShellService.RUN, request, reply, 0);
        reply.setDataPosition(0);
        return reply;
    }
}
