package io.muster.bootstrap.launched;

import io.muster.bootstrap.process.OutputSink;
import io.muster.bootstrap.process.SharedOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A stream that keeps the lines of different threads apart. The oldest of {@value #MAX_OPEN_LINES}
 * unfinished lines is ended early.
 */
final class ThreadLines extends OutputStream {
  private static final int MAX_OPEN_LINES = 4096;

  private final OutputStream target;
  private final SharedOutput shared;
  private final Supplier<String> tag;
  private final Map<Thread, OutputSink> open = new LinkedHashMap<>();

  /** Asks {@code tag}, on the writing thread, what each line starts with. */
  ThreadLines(OutputStream target, SharedOutput shared, Supplier<String> tag) {
    this.target = target;
    this.shared = shared;
    this.tag = tag;
  }

  @Override
  public void write(int b) {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    Thread thread = Thread.currentThread();
    int end = offset + length;
    for (int from = offset, to = offset; from < end; from = to) {
      boolean ended = false;
      while (to < end && !ended) {
        ended = bytes[to++] == '\n';
      }
      lineOf(thread).write(bytes, from, to);
      if (ended) {
        open.remove(thread);
      }
    }
  }

  private OutputSink lineOf(Thread thread) {
    OutputSink line = open.get(thread);
    if (line == null) {
      if (open.size() == MAX_OPEN_LINES) {
        open.remove(open.keySet().iterator().next()).end();
      }
      line = shared.writer(this::print);
      byte[] start = tag.get().getBytes(StandardCharsets.US_ASCII);
      line.write(start, 0, start.length);
      open.put(thread, line);
    }
    return line;
  }

  private void print(byte[] bytes) {
    try {
      target.write(bytes);
    } catch (IOException expected) {
      // The launcher is gone, and nobody else would read it.
    }
  }

  synchronized void endAll() {
    open.values().forEach(OutputSink::end);
    open.clear();
  }
}
