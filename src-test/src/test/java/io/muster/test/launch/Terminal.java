package io.muster.test.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An interactive {@code bash} on a pseudo-terminal, made by {@code script}. */
final class Terminal implements AutoCloseable {
  private final Process script;
  private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
  private int cursor;

  Terminal() throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("script", "-qfc", "bash --norc --noediting -ib", "/dev/null")
            .redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of("MUSTER_CACHE", Launch.CACHE.toString(), "SHELL", "/bin/sh", "HISTFILE", ""));
    script = builder.start();
    Thread reader = new Thread(this::read, "terminal");
    reader.setDaemon(true);
    reader.start();
  }

  private void read() {
    try (InputStream in = script.getInputStream()) {
      in.transferTo(screen);
    } catch (IOException expected) {
      // It has been closed.
    }
  }

  void type(String keys) throws IOException {
    script.getOutputStream().write(keys.getBytes(UTF_8));
    script.getOutputStream().flush();
  }

  /** Waits for the pattern to show, after the last that did, and returns what it matched. */
  String await(String regex) {
    Pattern pattern = Pattern.compile(regex);
    Commands.eventually(() -> pattern.matcher(screen.toString(UTF_8)).find(cursor));
    Matcher found = pattern.matcher(screen.toString(UTF_8));
    if (!found.find(cursor)) {
      throw new AssertionError(
          "the terminal showed nothing like " + regex + "\n" + screen.toString(UTF_8));
    }
    cursor = found.end();
    return found.group();
  }

  @Override
  public void close() {
    List<ProcessHandle> family = script.descendants().toList();
    script.destroyForcibly();
    family.forEach(ProcessHandle::destroyForcibly);
  }
}
