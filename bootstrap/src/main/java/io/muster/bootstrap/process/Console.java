package io.muster.bootstrap.process;

import io.muster.bootstrap.control.Destination;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The standard output and error of the launcher, or of an agent. One lock covers both, so lines
 * stay whole when they go to the same pipe. A slow reader slows the ranks that print, but never the
 * launcher's own work: up to {@value #MAX_NOTES} of its notes wait their turn. Thread-safe.
 */
public final class Console {
  private static final int MAX_NOTES = 4096;

  private final OutputStream out = new FileOutputStream(FileDescriptor.out);
  private final OutputStream err = new FileOutputStream(FileDescriptor.err);
  private final CompletableFuture<IOException> broken = new CompletableFuture<>();
  private final ThreadPoolExecutor notes =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_NOTES),
          new ThreadPoolExecutor.DiscardPolicy());

  /** Set once several JVMs print here. */
  private volatile @Nullable Shared shared;

  /** The mergers of the two streams. They are one object if both streams lead to the same place. */
  private record Shared(SharedOutput out, SharedOutput err) {}

  /** Returns what this process's descriptor 1 or 2 leads to. */
  public static Destination destination(int descriptor) {
    Path path = Path.of("/dev/fd/" + descriptor);
    try {
      String target = Files.readSymbolicLink(path).toString();
      if (target.startsWith("/dev/pts/") || target.startsWith("/dev/tty")) {
        return Destination.TERMINAL;
      }
    } catch (IOException notLinux) {
      // A terminal is then treated as a pipe is.
    }
    return Files.isRegularFile(path) ? Destination.FILE : Destination.PIPE;
  }

  /** From now on the lines of different JVMs are kept apart. It is called before any JVM starts. */
  public void share(Destination ofOutput, Destination ofError) {
    SharedOutput output = SharedOutput.start(ofOutput);
    shared = new Shared(output, isOneStream() ? output : SharedOutput.start(ofError));
  }

  private static boolean isOneStream() {
    try {
      return Files.isSameFile(Path.of("/dev/fd/1"), Path.of("/dev/fd/2"));
    } catch (IOException closed) {
      return false;
    }
  }

  OutputSink newOutput() {
    Shared streams = shared;
    return sink(streams == null ? null : streams.out(), this::output);
  }

  OutputSink newError() {
    Shared streams = shared;
    return sink(streams == null ? null : streams.err(), this::error);
  }

  private static OutputSink sink(@Nullable SharedOutput stream, Consumer<byte[]> target) {
    return stream != null
        ? stream.writer(target)
        : (bytes, from, to) -> target.accept(Arrays.copyOfRange(bytes, from, to));
  }

  /** Prints a note of the launcher's own to standard error. Never blocks. */
  public void say(String note) {
    byte[] bytes = ("muster: " + note + "\n").getBytes(Charset.defaultCharset());
    notes.execute(
        () -> {
          Shared streams = shared;
          if (streams == null) {
            error(bytes);
          } else {
            streams.err().interject(() -> error(bytes));
          }
        });
  }

  /** Completes when standard output takes no more. */
  public CompletableFuture<IOException> broken() {
    return broken;
  }

  private synchronized void output(byte[] bytes) {
    try {
      out.write(bytes);
    } catch (IOException e) {
      broken.complete(e);
    }
  }

  private synchronized void error(byte[] bytes) {
    try {
      err.write(bytes);
    } catch (IOException expected) {
      // There is nowhere left to say so.
    }
  }

  /** Takes no more notes, and waits for those that are left. */
  public void finish(Duration limit) throws InterruptedException {
    notes.shutdown();
    notes.awaitTermination(limit.toMillis(), TimeUnit.MILLISECONDS);
  }
}
