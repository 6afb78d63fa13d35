package io.muster.bootstrap.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.muster.actors.security.Gate;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.Daemon;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A JVM of the job, or the {@code ssh} that stands for it, with its pipes. Thread-safe. */
public final class JvmProcess {
  private final Process process;
  private final List<Pump> pumps;

  private JvmProcess(Process process, List<Pump> pumps) {
    this.process = process;
    this.pumps = pumps;
  }

  /**
   * Starts the process, and gives it the secret.
   *
   * @param input follows the secret, unless it is null
   * @param wholeLines whether other JVMs print to the same console
   */
  public static JvmProcess start(
      List<String> command,
      Secret secret,
      @Nullable StandardInput input,
      Console console,
      boolean wholeLines)
      throws IOException {
    Process process = new ProcessBuilder(command).start();
    OutputStream pipe = process.getOutputStream();
    try {
      pipe.write((secret.reveal() + "\n").getBytes(US_ASCII));
      pipe.flush();
    } catch (IOException expected) {
      // It has ended already, and its status and output say why.
    }
    if (input == null) {
      Gate.closeQuietly(pipe);
    } else {
      Daemon.start("input", () -> input.copyTo(pipe));
    }
    return new JvmProcess(
        process,
        List.of(
            Pump.start(process.getInputStream(), console::output, wholeLines),
            Pump.start(process.getErrorStream(), console::error, wholeLines)));
  }

  /** Sends SIGKILL. What the process has written is still copied. */
  public void kill() {
    process.toHandle().destroyForcibly();
  }

  public int awaitExit() throws InterruptedException {
    return process.waitFor();
  }

  public OptionalInt awaitExit(Duration limit) throws InterruptedException {
    return process.waitFor(limit.toNanos(), TimeUnit.NANOSECONDS)
        ? OptionalInt.of(process.exitValue())
        : OptionalInt.empty();
  }

  /** Waits until the output of a process that has ended has been copied. */
  public void drain() throws InterruptedException {
    for (Pump pump : pumps) {
      pump.drain();
    }
  }
}
