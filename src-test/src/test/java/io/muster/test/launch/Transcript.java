package io.muster.test.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The lines that a process has printed to one stream so far. Thread-safe. */
final class Transcript {
  private static final int TAIL_LINES = 80;

  private final List<String> lines = new ArrayList<>();
  private int cursor;
  private boolean ended;

  private Transcript() {}

  static Transcript of(InputStream stream) {
    Transcript transcript = new Transcript();
    Thread reader = new Thread(() -> transcript.read(stream), "transcript");
    reader.setDaemon(true);
    reader.start();
    return transcript;
  }

  private void read(InputStream stream) {
    try (BufferedReader in = new BufferedReader(new InputStreamReader(stream, UTF_8))) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        synchronized (this) {
          lines.add(line);
          notifyAll();
        }
      }
    } catch (IOException expected) {
      // The process was killed.
    }
    synchronized (this) {
      ended = true;
      notifyAll();
    }
  }

  synchronized Optional<MatchResult> next(String regex, Duration limit) {
    Pattern pattern = Pattern.compile(regex);
    long deadline = System.nanoTime() + limit.toNanos();
    do {
      while (cursor < lines.size()) {
        Matcher matcher = pattern.matcher(lines.get(cursor++));
        if (matcher.find()) {
          return Optional.of(matcher.toMatchResult());
        }
      }
    } while (awaitMore(deadline));
    return Optional.empty();
  }

  synchronized void awaitEnd(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    boolean more = true;
    while (more) {
      more = awaitMore(deadline);
    }
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private boolean awaitMore(long deadline) {
    long left = deadline - System.nanoTime();
    if (ended || left <= 0) {
      return false;
    }
    try {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  synchronized String text() {
    return from(0);
  }

  synchronized String tail() {
    return from(Math.max(0, lines.size() - TAIL_LINES));
  }

  private String from(int first) {
    return lines.stream().skip(first).map(line -> line + "\n").collect(Collectors.joining());
  }
}
