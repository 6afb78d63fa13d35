package io.muster.test.compare;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process that the comparison started, with its output in a file. Closing it ends it. */
final class Child implements AutoCloseable {
  private static final Duration DEADLINE = Duration.ofMinutes(10);

  /** What a command printed, and the time from its start to its exit. */
  record Run(String output, double seconds) {}

  private final List<String> command;
  private final Path log;
  private final long startNanos;
  private final Process process;

  Child(List<String> command) throws IOException {
    this.command = command;
    log = Files.createTempFile("muster-compare", ".log");
    log.toFile().deleteOnExit();
    startNanos = System.nanoTime();
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** Runs a command that must succeed, and returns its output. */
  static String run(List<String> command) throws IOException, InterruptedException {
    return time(command).output();
  }

  /** Runs a command that must succeed. */
  static Run time(List<String> command) throws IOException, InterruptedException {
    try (Child child = new Child(command)) {
      int status = child.awaitExit();
      double seconds = (System.nanoTime() - child.startNanos) / 1e9;
      if (status != 0) {
        throw child.failure("exited with status " + status);
      }
      return new Run(child.output(), seconds);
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

  /** Returns the process and its descendants. */
  List<ProcessHandle> processes() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  private IllegalStateException failure(String what) throws IOException {
    return new IllegalStateException(String.join(" ", command) + " " + what + ":\n" + output());
  }

  @Override
  public void close() {
    List<ProcessHandle> descendants = process.descendants().toList();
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
