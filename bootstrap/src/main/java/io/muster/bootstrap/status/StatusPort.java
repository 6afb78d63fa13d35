package io.muster.bootstrap.status;

import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.bootstrap.control.ControlConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The launcher's loopback port for {@code muster status}. It answers each caller once. */
public final class StatusPort implements AutoCloseable {
  private static final String PURPOSE = "status";
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final SecurePort securePort;
  private final Path file;

  /** What a caller says first. */
  public sealed interface Request {
    record Ask(boolean stacks) implements Request {}
  }

  /** The launcher's side of the port. */
  @FunctionalInterface
  public interface Source {
    JobStatus snapshot(boolean stacks);
  }

  /** What the launcher says back. */
  public sealed interface Reply {
    /** The job as it is now. */
    record Answer(JobStatus snapshot) implements Reply {}
  }

  private StatusPort(SecurePort securePort, Path file) {
    this.securePort = securePort;
    this.file = file;
  }

  /** Opens the port, and lists the job in {@code file} until it is closed. */
  public static StatusPort open(Path file, Secret jobSecret, int ranks, String program, Source job)
      throws IOException {
    Secret secret = jobSecret.derive(PURPOSE);
    SecurePort securePort =
        SecurePort.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    securePort.open(secret, PURPOSE, channel -> answer(channel, job));
    long pid = ProcessHandle.current().pid();
    new JobFile(pid, System.currentTimeMillis(), ranks, program, securePort.port(), secret)
        .write(file);
    return new StatusPort(securePort, file);
  }

  private static void answer(SocketChannel channel, Source job) throws IOException {
    try (ControlConnection line = ControlConnection.over(channel)) {
      Request.Ask ask = (Request.Ask) line.receive(Request.class, TIMEOUT);
      line.send(new Reply.Answer(job.snapshot(ask.stacks())));
      line.flush(TIMEOUT);
    }
  }

  /** Asks a job's launcher what its ranks are doing. */
  public static JobStatus ask(JobFile job, boolean stacks) throws IOException {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), job.port());
    try (ControlConnection line =
        ControlConnection.over(Handshake.dial(address, job.secret(), PURPOSE))) {
      line.send(new Request.Ask(stacks));
      return ((Reply.Answer) line.receive(Reply.class, TIMEOUT)).snapshot();
    }
  }

  @Override
  public void close() throws IOException {
    securePort.close();
    Files.deleteIfExists(file);
  }
}
