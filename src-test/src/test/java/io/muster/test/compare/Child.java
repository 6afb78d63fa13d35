package io.muster.test.compare;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A process that the comparison started, with its output in a file. Closing it ends it. */
final class Child implements AutoCloseable {
  private static final Duration DEADLINE = Duration.ofMinutes(3);

  private final List<String> command;
  private final Path log;
  private final Process process;

  Child(List<String> command) throws IOException {
    this.command = command;
    log = Files.createTempFile("muster-compare", ".log");
    log.toFile().deleteOnExit();
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** Runs a command that must succeed, and returns its output. */
  static String run(List<String> command) throws IOException, InterruptedException {
    try (Child child = new Child(command)) {
      int status = child.awaitExit();
      if (status != 0) {
        throw child.failure("exited with status " + status);
      }
      return child.output();
    }
  }

  private int awaitExit() throws IOException, InterruptedException {
    if (!process.waitFor(DEADLINE.toSeconds(), TimeUnit.SECONDS)) {
      throw failure("did not end in " + DEADLINE.toSeconds() + " s");
    }
    return process.exitValue();
  }

  /** Waits for a line with this start, and returns the rest of it. */
  String awaitLine(String start) throws IOException, InterruptedException {
    long begun = System.nanoTime();
    while (System.nanoTime() - begun < DEADLINE.toNanos()) {
      boolean ended = process.waitFor(100, TimeUnit.MILLISECONDS);
      String text = output();
      Optional<String> line =
          text.substring(0, text.lastIndexOf('\n') + 1)
              .lines()
              .filter(it -> it.startsWith(start))
              .findFirst();
      if (line.isPresent()) {
        return line.get().substring(start.length());
      }
      if (ended) {
        break;
      }
    }
    throw failure("did not print '" + start + "'");
  }

  List<ProcessHandle> descendants() {
    return process.descendants().toList();
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  private IllegalStateException failure(String what) throws IOException {
    return new IllegalStateException(String.join(" ", command) + " " + what + ":\n" + output());
  }

  @Override
  public void close() {
    List<ProcessHandle> descendants = descendants();
    process.destroy();
    process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    try {
      Files.deleteIfExists(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
