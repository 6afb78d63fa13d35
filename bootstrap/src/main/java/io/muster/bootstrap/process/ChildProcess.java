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
import java.nio.file.Files;
import java.nio.file.Path;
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
  private final List<OutputCopier> copiers;
  private final @Nullable Path secretFile;

  private ChildProcess(Process process, Console console, @Nullable Path secretFile) {
    this.process = process;
    this.secretFile = secretFile;
    copiers =
        List.of(
            OutputCopier.start(process.getInputStream(), console.newOutput()),
            OutputCopier.start(process.getErrorStream(), console.newError()));
  }

  /**
   * Starts a JVM on this process's own standard input, which it then reads as plain {@code java}
   * would.
   *
   * @param secretFile a free name in a private folder
   */
  public static ChildProcess startOnOwnInput(
      ProcessBuilder jvm, Secret secret, Path secretFile, Console console) throws IOException {
    try {
      jvm.command().addAll(1, SecretFile.write(secret, secretFile));
      return new ChildProcess(
          jvm.redirectInput(ProcessBuilder.Redirect.INHERIT).start(), console, secretFile);
    } catch (IOException e) {
      Files.deleteIfExists(secretFile);
      throw e;
    }
  }

  /**
   * Takes over a process that has just started, and gives it the secret.
   *
   * @param input follows the secret, unless it is null
   */
  public static ChildProcess attach(
      Process process, Secret secret, @Nullable StandardInput input, Console console) {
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
    return new ChildProcess(process, console, null);
  }

  /** In the child: reads the secret from its file, or else from the start of its standard input. */
  public static Secret readSecret() throws IOException {
    if (SecretFile.isGiven()) {
      return SecretFile.take();
    }
    // Unbuffered and left open: what follows the line belongs to the program and its children.
    InputStream in = new FileInputStream(FileDescriptor.in);
    byte[] line = new byte[256];
    int length = 0;
    for (int b = in.read(); b >= 0 && b != '\n' && length < line.length; b = in.read()) {
      line[length++] = (byte) b;
    }
    return Secret.of(new String(line, 0, length, US_ASCII));
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public List<ProcessHandle> descendants() {
    return process.isAlive() ? process.descendants().toList() : List.of();
  }

  /** Sends SIGKILL. What the process has written is still copied. */
  public void kill() {
    process.toHandle().destroyForcibly();
  }

  public int awaitExit() throws InterruptedException {
    int status = process.waitFor();
    if (secretFile != null) {
      // It is still there if the JVM ended before its main method.
      secretFile.toFile().delete();
    }
    return status;
  }

  public OptionalInt awaitExit(Duration limit) throws InterruptedException {
    return process.waitFor(limit.toNanos(), TimeUnit.NANOSECONDS)
        ? OptionalInt.of(process.exitValue())
        : OptionalInt.empty();
  }

  /** Waits until its output has been copied, or its pipes have been empty for that long. */
  public void drain(Duration quiet) throws InterruptedException {
    for (OutputCopier copier : copiers) {
      copier.drain(quiet);
    }
  }
}
