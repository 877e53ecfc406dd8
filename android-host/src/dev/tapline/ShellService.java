package dev.tapline;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.os.Binder;
import android.os.Parcel;
import android.os.ParcelFileDescriptor;
import android.os.Parcelable;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Lives in a process of Shizuku's, as the shell user and with no Context. Only we get its binder.
 */
public final class ShellService extends Binder {
    static final int RUN = FIRST_CALL_TRANSACTION;

    /** Shizuku's order to exit. */
    private static final int DESTROY = 16777115;

    private static final int MAX_OUTPUT = 64 << 20;
    private static final int MAX_ERRORS = 4096;

    private final ExecutorService pipes = Executors.newCachedThreadPool();

    /** Shizuku makes it by reflection, and needs a name for its order to exit. */
    public ShellService() {
        attachInterface(null, ShellService.class.getName());
    }

    @Override
    protected boolean onTransact(int code, Parcel request, Parcel reply, int flags) {
        if (code == DESTROY) {
            System.exit(0);
        }
        if (code != RUN) {
            return false;
        }
        try {
            run(request.createStringArrayList(), request.readLong(), reply);
        } catch (IOException
                | InterruptedException
                | ExecutionException
                | TimeoutException failure) {
            // One of the few kinds that cross a binder.
            throw new IllegalStateException(failure.toString(), failure);
        }
        return true;
    }

    private void run(List<String> command, long limitMs, Parcel reply)
            throws IOException, InterruptedException, ExecutionException, TimeoutException {
        Process process = new ProcessBuilder(command).start();
        try {
            process.getOutputStream().close();
            Future<byte[]> errors = pipes.submit(() -> read(process.getErrorStream(), MAX_ERRORS));
            byte[] output =
                    pipes.submit(() -> read(process.getInputStream(), MAX_OUTPUT))
                            .get(limitMs, TimeUnit.MILLISECONDS);
            String said = new String(errors.get(limitMs, TimeUnit.MILLISECONDS), UTF_8);
            int status = process.waitFor();
            // A binder call holds about 1 MB, and a screenshot is larger.
            ParcelFileDescriptor[] pipe = ParcelFileDescriptor.createPipe();
            pipes.submit(
                    () -> {
                        try (OutputStream out =
                                new ParcelFileDescriptor.AutoCloseOutputStream(pipe[1])) {
                            out.write(output);
                        }
                        return null;
                    });
            reply.writeNoException();
            reply.writeInt(status);
            reply.writeString(said);
            reply.writeInt(output.length);
            pipe[0].writeToParcel(reply, Parcelable.PARCELABLE_WRITE_RETURN_VALUE);
        } finally {
            process.destroy();
        }
    }

    /** Reads to the end, or the command would block, but keeps only the first bytes. */
    private static byte[] read(InputStream in, int keep) throws IOException {
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        byte[] chunk = new byte[1 << 16];
        for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
            kept.write(chunk, 0, Math.min(length, keep - kept.size()));
        }
        return kept.toByteArray();
    }
}
