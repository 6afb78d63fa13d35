package io.muster.bootstrap.status;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.muster.runtime.status.TraceEvent;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The job's timeline in the Trace Event format, with a process for each rank. Events go straight to
 * the file, and each write ends with the closing brackets that the next one overwrites, so the file
 * is whole whenever the job ends. Thread-safe.
 */
public final class TraceFile implements AutoCloseable {
  private static final String HEAD = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";
  private static final String TAIL = "\n]}\n";

  private final RandomAccessFile file;
  private final long originNanos = System.nanoTime();
  private final Set<Integer> named = new HashSet<>();
  private final StringBuilder batch = new StringBuilder(HEAD);
  private long endOfEvents;
  private boolean empty = true;
  private boolean closed;
  private @Nullable IOException failure;

  private TraceFile(RandomAccessFile file) {
    this.file = file;
  }

  public static TraceFile create(Path path) throws IOException {
    TraceFile trace = new TraceFile(new RandomAccessFile(path.toFile(), "rw"));
    try {
      trace.file.setLength(0);
      trace.write();
      return trace;
    } catch (IOException e) {
      trace.file.close();
      throw e;
    }
  }

  /**
   * Adds one JVM's events. A failure to write is kept for {@link #close}.
   *
   * @param aheadNanos how far that JVM's clock is ahead of this one's
   */
  public synchronized void add(List<TraceEvent> events, String host, long aheadNanos) {
    if (closed || failure != null) {
      return;
    }
    for (TraceEvent event : events) {
      if (named.add(event.rank())) {
        String name = "rank " + event.rank() + " on " + host;
        append(metadata("process_name", event.rank(), new JsonWriter().text("name", name)));
        append(
            metadata(
                "process_sort_index",
                event.rank(),
                new JsonWriter().number("sort_index", event.rank())));
      }
      append(event, micros(event.startNanos() - aheadNanos - originNanos));
    }
    try {
      write();
    } catch (IOException e) {
      failure = e;
    }
  }

  private void append(TraceEvent event, String time) {
    if (event.kind() == TraceEvent.Kind.MARK) {
      append(point(event, event.name(), "i", time).text("s", "p"));
      return;
    }
    // Perfetto draws an arrow only between slices, so an asynchronous call gets a slice too.
    append(point(event, event.name(), "X", time).raw("dur", micros(event.durationNanos())));
    if (event.kind() != TraceEvent.Kind.SPAN) {
      append(
          point(event, "message", event.kind() == TraceEvent.Kind.SENT ? "s" : "f", time)
              .text("cat", "message")
              .text("id", "0x" + Long.toHexString(event.flow()))
              .text("bp", "e"));
    }
  }

  private static JsonWriter metadata(String name, int rank, JsonWriter arguments) {
    return new JsonWriter()
        .text("name", name)
        .text("ph", "M")
        .number("pid", rank)
        .raw("args", arguments);
  }

  private static JsonWriter point(TraceEvent event, String name, String phase, String time) {
    return new JsonWriter()
        .text("name", name)
        .text("ph", phase)
        .number("pid", event.rank())
        .number("tid", event.thread())
        .raw("ts", time);
  }

  private static String micros(long nanos) {
    long positive = Math.max(0, nanos);
    return positive / 1000 + "." + Long.toString(1000 + positive % 1000).substring(1);
  }

  private void append(JsonWriter event) {
    batch.append(empty ? "\n" : ",\n").append(event);
    empty = false;
  }

  private void write() throws IOException {
    byte[] bytes = batch.append(TAIL).toString().getBytes(US_ASCII);
    batch.setLength(0);
    file.seek(endOfEvents);
    file.write(bytes);
    endOfEvents += bytes.length - TAIL.length();
  }

  /** Throws if any event could not be written, after cutting the file back to those that were. */
  @Override
  public synchronized void close() throws IOException {
    closed = true;
    try (file) {
      if (failure != null) {
        file.setLength(endOfEvents);
        write();
        throw failure;
      }
    }
  }
}
