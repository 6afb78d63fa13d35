package io.muster.bootstrap.status;

import io.muster.actors.security.Gate;
import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.Line;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;

/** The launcher's loopback port for {@code muster status}. It answers each caller once. */
public final class StatusPort implements AutoCloseable {
  private static final String PURPOSE = "status";
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Gate gate;
  private final Path file;

  /** The one thing that is said on this port. */
  public sealed interface Reply {
    /** The job as it is now. */
    record Answer(Snapshot snapshot) implements Reply {}
  }

  private StatusPort(Gate gate, Path file) {
    this.gate = gate;
    this.file = file;
  }

  /** Opens the port, and lists the job in {@code file} until it is closed. */
  public static StatusPort open(
      Path file, Secret jobSecret, int ranks, String program, Supplier<Snapshot> job)
      throws IOException {
    Secret secret = jobSecret.derive(PURPOSE);
    Gate gate = Gate.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    gate.open(secret, PURPOSE, channel -> answer(channel, job));
    long pid = ProcessHandle.current().pid();
    new Listing(pid, System.currentTimeMillis(), ranks, program, gate.port(), secret).write(file);
    return new StatusPort(gate, file);
  }

  private static void answer(SocketChannel channel, Supplier<Snapshot> job) throws IOException {
    try (Line line = Line.over(channel)) {
      line.send(new Reply.Answer(job.get()));
      line.flush(PATIENCE);
    }
  }

  /** Asks a job's launcher what its ranks are doing. */
  public static Snapshot ask(Listing job) throws IOException {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), job.port());
    try (Line line = Line.over(Handshake.dial(address, job.secret(), PURPOSE))) {
      return ((Reply.Answer) line.receive(Reply.class, PATIENCE)).snapshot();
    }
  }

  @Override
  public void close() throws IOException {
    gate.close();
    Files.deleteIfExists(file);
  }
}
