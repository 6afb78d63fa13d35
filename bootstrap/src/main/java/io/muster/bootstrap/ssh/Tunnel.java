package io.muster.bootstrap.ssh;

import io.muster.actors.security.JobTls;
import io.muster.actors.security.KeyExchange;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.bootstrap.process.LaunchException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * A shell on another host whose three streams run under TLS, for a login that carries them in
 * clear, as srun does.
 *
 * <p>The launcher has the login's shell start a {@link TunnelMain}. The two exchange public keys
 * through the login, which gives them a secret that an eavesdropper cannot work out. With that
 * secret the other end dials the launcher once for each stream, and starts a new shell on them. The
 * job's secret, jars, input and output all go through this second shell.
 *
 * <p>As a {@link Process}, a tunnel ends when the login's process ends, and has that process's
 * status. Killing it kills the login.
 */
final class Tunnel extends Process {
  private static final long ACCEPT_SECONDS = 30;

  private final Process login;
  private final OutputStream input;
  private final InputStream output;
  private final InputStream error;

  private record Stream(SocketChannel plain, Socket encrypted) {}

  /**
   * Ends where its connection breaks, as a pipe does when its writer is killed. The login's own
   * output can then follow, and say what happened.
   */
  private static final class UntilBroken extends FilterInputStream {
    UntilBroken(Stream stream) throws IOException {
      super(stream.encrypted().getInputStream());
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      try {
        return in.read(into, offset, length);
      } catch (IOException broken) {
        return -1;
      }
    }

    @Override
    public void close() {
      SecurePort.closeQuietly(in);
    }
  }

  private Tunnel(Process login, Stream in, Stream out, Stream err) throws IOException {
    this.login = login;
    input = in.encrypted().getOutputStream();
    // A sequence closes each socket at its end, which the other end waits for before it exits.
    output = new SequenceInputStream(new UntilBroken(out), login.getInputStream());
    error = new SequenceInputStream(new UntilBroken(err), login.getErrorStream());
    // A lost host never closes its sockets, so they are closed here when the login ends.
    var unused =
        login
            .onExit()
            .thenRun(
                () -> {
                  SecurePort.closeQuietly(in.plain());
                  SecurePort.closeQuietly(out.plain()::shutdownInput);
                  SecurePort.closeQuietly(err.plain()::shutdownInput);
                });
  }

  /**
   * Takes a shell over, and returns the one behind the tunnel.
   *
   * @param own where the other host reaches this one
   * @param command gives the words that start {@link TunnelMain} there with these arguments
   */
  static RemoteShell open(
      RemoteShell shell, InetAddress own, Function<List<String>, String> command)
      throws InterruptedException {
    try (SecurePort port = SecurePort.bind(new InetSocketAddress(own, 0))) {
      KeyExchange exchange = new KeyExchange();
      List<String> arguments =
          List.of(own.getHostAddress(), String.valueOf(port.port()), exchange.publicKey());
      Process login = shell.handOver(command.apply(arguments));
      Secret secret = exchange.agree(shell.awaitLine(TunnelMain.KEY));
      List<CompletableFuture<Stream>> streams;
      // Holding the port's monitor keeps it from taking a connection until it knows all three
      // purposes.
      synchronized (port) {
        streams = TunnelMain.STREAMS.stream().map(name -> accept(port, secret, name)).toList();
      }
      try {
        // If the other end fails instead, this reports its reason.
        shell.awaitLine(TunnelMain.DIALLED);
      } catch (LaunchException e) {
        Throwable here = streams.get(0).handle((stream, failure) -> failure).getNow(null);
        throw here == null ? e : LaunchException.failed(lacksTls("the launcher's JVM", here));
      }
      return shell.through(
          new Tunnel(login, await(streams.get(0)), await(streams.get(1)), await(streams.get(2))));
    } catch (IOException
        | GeneralSecurityException
        | IllegalArgumentException
        | ExecutionException
        | TimeoutException e) {
      throw LaunchException.failed(
          "cannot encrypt the connection to %s: %s".formatted(shell.host(), e));
    }
  }

  private static CompletableFuture<Stream> accept(SecurePort port, Secret secret, String name) {
    CompletableFuture<Stream> stream = new CompletableFuture<>();
    port.open(
        secret,
        name,
        channel -> {
          try {
            Socket encrypted = secret.tls().encrypt(channel.socket(), false);
            encrypted.setSoTimeout(0);
            stream.complete(new Stream(channel, encrypted));
          } catch (JobTls.UnavailableException e) {
            stream.completeExceptionally(e);
            throw e;
          }
        });
    return stream;
  }

  /** The exception's own message offers {@code muster.encrypt=off}, which is no help here. */
  static String lacksTls(String jvm, Throwable unavailable) {
    return "%s cannot use TLS 1.3 with a P-256 key (%s), which a launch by srun needs whatever muster.encrypt says; check its security providers and java.security"
        .formatted(jvm, unavailable.getCause());
  }

  private static Stream await(CompletableFuture<Stream> stream)
      throws InterruptedException, ExecutionException, TimeoutException {
    return stream.get(ACCEPT_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  public OutputStream getOutputStream() {
    return input;
  }

  @Override
  public InputStream getInputStream() {
    return output;
  }

  /** Returns the shell's errors, and after them the login's own. */
  @Override
  public InputStream getErrorStream() {
    return error;
  }

  @Override
  public int waitFor() throws InterruptedException {
    return login.waitFor();
  }

  @Override
  public boolean waitFor(long timeout, TimeUnit unit) throws InterruptedException {
    return login.waitFor(timeout, unit);
  }

  @Override
  public int exitValue() {
    return login.exitValue();
  }

  @Override
  public void destroy() {
    login.destroy();
  }

  @Override
  public ProcessHandle toHandle() {
    return login.toHandle();
  }
}
