package io.muster.bootstrap.launched;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A stream that holds each thread's text until its line is whole. A line is ended early when it
 * reaches {@value #MAX_LINE_BYTES} bytes, or is the oldest of {@value #MAX_OPEN_LINES} open ones.
 */
final class ThreadLines extends OutputStream {
  private static final int MAX_LINE_BYTES = 1 << 20;
  private static final int MAX_OPEN_LINES = 4096;

  private final OutputStream target;
  private final Supplier<String> tag;
  private final Map<Thread, ByteArrayOutputStream> open = new LinkedHashMap<>();

  /** Asks {@code tag}, on the writing thread, what each line starts with. */
  ThreadLines(OutputStream target, Supplier<String> tag) {
    this.target = target;
    this.tag = tag;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    Thread thread = Thread.currentThread();
    int end = offset + length;
    for (int from = offset; from < end; ) {
      int to = from;
      while (to < end && bytes[to] != '\n') {
        to++;
      }
      ByteArrayOutputStream line = lineOf(thread);
      line.write(bytes, from, to - from);
      if (to < end || line.size() >= MAX_LINE_BYTES) {
        end(thread);
      }
      from = to + 1;
    }
  }

  private ByteArrayOutputStream lineOf(Thread thread) throws IOException {
    ByteArrayOutputStream line = open.get(thread);
    if (line == null) {
      if (open.size() == MAX_OPEN_LINES) {
        end(open.keySet().iterator().next());
      }
      line = new ByteArrayOutputStream(128);
      line.writeBytes(tag.get().getBytes(US_ASCII));
      open.put(thread, line);
    }
    return line;
  }

  private void end(Thread thread) throws IOException {
    ByteArrayOutputStream line = open.remove(thread);
    if (line != null) {
      line.write('\n');
      line.writeTo(target);
    }
  }

  synchronized void endAll() {
    try {
      while (!open.isEmpty()) {
        end(open.keySet().iterator().next());
      }
    } catch (IOException expected) {
      // The launcher is gone, and nobody else would read it.
    }
  }
}
