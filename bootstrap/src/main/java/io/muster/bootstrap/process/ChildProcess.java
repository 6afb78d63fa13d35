package io.muster.bootstrap.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.bootstrap.control.DaemonThreads;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A JVM of the job, or the {@code ssh} that stands for another host's agent, with its pipes.
 * Thread-safe.
 */
public final class ChildProcess {
  private final Process process;
  private final List<OutputCopier> pumps;

  private ChildProcess(Process process, List<OutputCopier> pumps) {
    this.process = process;
    this.pumps = pumps;
  }

  /**
   * Takes over a process that has just started, and gives it the secret.
   *
   * @param input follows the secret, unless it is null
   * @param wholeLines whether other JVMs print to the same console
   */
  public static ChildProcess attach(
      Process process,
      Secret secret,
      @Nullable StandardInput input,
      Console console,
      boolean wholeLines) {
    OutputStream pipe = process.getOutputStream();
    try {
      pipe.write((secret.reveal() + "\n").getBytes(US_ASCII));
      pipe.flush();
    } catch (IOException expected) {
      // It has ended already, and its status and output say why.
    }
    if (input == null) {
      SecurePort.closeQuietly(pipe);
    } else {
      DaemonThreads.start("input", () -> input.copyTo(pipe));
    }
    return new ChildProcess(
        process,
        List.of(
            OutputCopier.start(process.getInputStream(), console::output, wholeLines),
            OutputCopier.start(process.getErrorStream(), console::error, wholeLines)));
  }

  /** In the child: reads the secret that leads its standard input. */
  public static Secret readSecret() throws IOException {
    // Unbuffered and left open: what follows the line belongs to the program and its children.
    InputStream in = new FileInputStream(FileDescriptor.in);
    byte[] line = new byte[256];
    int length = 0;
    for (int b = in.read(); b >= 0 && b != '\n' && length < line.length; b = in.read()) {
      line[length++] = (byte) b;
    }
    return Secret.of(new String(line, 0, length, US_ASCII));
  }

  public List<ProcessHandle> descendants() {
    return process.isAlive() ? process.descendants().toList() : List.of();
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

  /** Waits until its output has been copied, or its pipes have been empty for that long. */
  public void drain(Duration quiet) throws InterruptedException {
    for (OutputCopier pump : pumps) {
      pump.drain(quiet);
    }
  }
}
