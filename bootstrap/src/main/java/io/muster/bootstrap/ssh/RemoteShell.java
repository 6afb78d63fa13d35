package io.muster.bootstrap.ssh;

import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.process.Signals;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A host's one connection, with a shell at its other end that takes scripts one at a time. A shell
 * may read ahead, so nothing is sent until it has said that the script before has begun. One thread
 * at a time may use it.
 */
final class RemoteShell {
  /** Marks the scripts' own lines, since a login may print others. */
  static final String MARK = "muster-";

  private static final int MAX_REPLY_BYTES = 1 << 20;
  private static final Duration TO_BEGIN = Duration.ofSeconds(30);

  private final String host;
  private final String means;
  private final Process process;

  /** Where ssh or srun says why it has ended, even if this shell is behind a tunnel. */
  private final InputStream errors;

  /** What a script printed, and its status. */
  record Reply(int status, List<String> lines) {}

  private RemoteShell(String host, String means, Process process, InputStream errors) {
    this.means = means;
    this.host = host;
    this.process = process;
    this.errors = errors;
  }

  static RemoteShell open(String host, String means, List<String> command) {
    try {
      Process login = new ProcessBuilder(command).start();
      return new RemoteShell(host, means, login, login.getErrorStream());
    } catch (IOException e) {
      throw LaunchException.failed(
          "cannot start " + means + " to reach " + host + ": " + e.getMessage());
    }
  }

  /** Returns once the login has succeeded, and its shell takes scripts. */
  void awaitLogin() throws InterruptedException {
    begin(":");
  }

  /** Runs a script in a subshell, with these files end to end as its input, which it must read. */
  Reply run(String script, List<Path> input, Duration limit) throws InterruptedException {
    begin("(%s) 2>&1; s=$?; echo; echo %send $s".formatted(script, MARK));
    List<String> lines =
        within(
            limit,
            () -> {
              for (Path file : input) {
                Files.copy(file, process.getOutputStream());
              }
              process.getOutputStream().flush();
              return readUpTo(MARK + "end ");
            });
    String last = lines.remove(lines.size() - 1);
    return new Reply(Integer.parseInt(last.substring(last.indexOf(' ') + 1)), lines);
  }

  /**
   * Gives the connection over to a program, in this working folder if the host has it. The shell
   * outlives the program, because ssh tells a signal from a lost connection only by way of a
   * shell's status. Meanwhile it passes the stop signals on to the program.
   *
   * @param words the program and its arguments, each one quoted
   */
  Process handOver(String words) throws InterruptedException {
    begin(
        "cd %s 2>/dev/null; %s exec 3>&2 2>/dev/null; %s"
            .formatted(
                quote(System.getProperty("user.dir")),
                Signals.FREE_USR2,
                Signals.passingOn("exec " + words + " 2>&3 3>&-")));
    return process;
  }

  /** Waits until the program prints a line that begins so, and returns the rest of that line. */
  String awaitLine(String start) throws InterruptedException {
    List<String> lines = within(TO_BEGIN, () -> readUpTo(start));
    return lines.get(lines.size() - 1).substring(start.length());
  }

  /** Returns another shell on the same host, whose streams are those of the tunnel. */
  RemoteShell through(Process tunnel) {
    return new RemoteShell(host, means, tunnel, errors);
  }

  String host() {
    return host;
  }

  private void begin(String script) throws InterruptedException {
    within(
        TO_BEGIN,
        () -> {
          OutputStream out = process.getOutputStream();
          out.write(
              "{ echo; echo %sbegun; %s; }\n"
                  .formatted(MARK, script)
                  .getBytes(Charset.defaultCharset()));
          out.flush();
          return readUpTo(MARK + "begun");
        });
  }

  /** Reads no further than the line that begins so, which is the last of the result. */
  private List<String> readUpTo(String start) throws IOException {
    List<String> lines = new ArrayList<>();
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    InputStream in = process.getInputStream();
    for (int bytes = 0, b; bytes < MAX_REPLY_BYTES && (b = in.read()) >= 0; bytes++) {
      if (b != '\n') {
        line.write(b);
        continue;
      }
      lines.add(line.toString(Charset.defaultCharset()));
      line.reset();
      if (lines.get(lines.size() - 1).startsWith(start)) {
        return lines;
      }
    }
    throw new EOFException("its shell did not run the script");
  }

  private <T> T within(Duration limit, Callable<T> work) throws InterruptedException {
    FutureTask<T> task = new FutureTask<>(work);
    DaemonThreads.start("ssh", task::run);
    try {
      return task.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw LaunchException.failed(
          "%s did not answer over %s within %s s".formatted(host, means, limit.toSeconds()));
    } catch (ExecutionException e) {
      throw LaunchException.failed(
          "cannot reach %s over %s, which must work without a prompt: %s"
              .formatted(host, means, lastWords(e.getCause())));
    }
  }

  private String lastWords(@Nullable Throwable cause) throws InterruptedException {
    boolean unused = process.waitFor(2, TimeUnit.SECONDS);
    try {
      String said = new String(errors.readNBytes(errors.available()), Charset.defaultCharset());
      return said.isBlank()
          ? String.valueOf(cause)
          : said.lines().filter(line -> !line.isBlank()).collect(Collectors.joining("; "));
    } catch (IOException e) {
      return String.valueOf(cause);
    }
  }

  void close() {
    // Killing through the handle leaves the streams open, so what the process has written can still
    // be read.
    process.toHandle().destroyForcibly();
  }

  static String quoteAll(List<String> words) {
    return words.stream().map(RemoteShell::quote).collect(Collectors.joining(" "));
  }

  /** Returns one shell word that stands for exactly this text. */
  static String quote(String text) {
    return text.matches("[A-Za-z0-9_+,./:@-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
