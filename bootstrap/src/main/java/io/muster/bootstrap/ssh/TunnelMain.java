package io.muster.bootstrap.ssh;

import io.muster.actors.security.Handshake;
import io.muster.actors.security.JobTls;
import io.muster.actors.security.KeyExchange;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.Signals;
import io.muster.bootstrap.rendezvous.Addresses;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;

/**
 * The far end of a {@link Tunnel}. It runs {@code sh} on three connections to the launcher, and
 * exits with that shell's status. It passes each stop signal on to the shell. Its arguments are the
 * launcher's address, port and public key.
 */
public final class TunnelMain {
  /** The handshake's purpose for standard input, output and error. */
  static final List<String> STREAMS = List.of("input", "output", "error");

  /** What this process says on its own standard output: its public key, and that it has dialled. */
  static final String KEY = RemoteShell.MARK + "key ";

  static final String DIALLED = RemoteShell.MARK + "dialled";

  private TunnelMain() {}

  public static void main(String[] args) throws InterruptedException {
    try {
      KeyExchange exchange = new KeyExchange();
      System.out.println(KEY + exchange.publicKey());
      Secret secret = exchange.agree(args[2]);
      InetSocketAddress launcher =
          new InetSocketAddress(Addresses.parse(args[0]), Integer.parseInt(args[1]));
      List<Socket> streams = new ArrayList<>();
      for (String name : STREAMS) {
        Socket stream = secret.tls().encrypt(Handshake.dial(launcher, secret, name).socket(), true);
        stream.setSoTimeout(0);
        streams.add(stream);
      }
      System.out.println(DIALLED);
      System.exit(runShell(streams.get(0), streams.get(1), streams.get(2)));
    } catch (JobTls.UnavailableException e) {
      System.err.println(Tunnel.lacksTls("the JVM on " + Addresses.hostName(), e));
      System.exit(ExitStatus.FAILED);
    } catch (IOException | GeneralSecurityException e) {
      System.err.printf(
          "%s cannot reach the launcher at %s port %s (%s); muster.address chooses the network%n",
          Addresses.hostName(), args[0], args[1], e);
      System.exit(ExitStatus.FAILED);
    }
  }

  private static int runShell(Socket input, Socket output, Socket error)
      throws IOException, InterruptedException {
    Process shell = new ProcessBuilder("sh").start();
    Signals.listen(number -> Signals.send(number, shell.pid()));
    DaemonThreads.start("input", () -> receive(input, shell.getOutputStream()));
    Thread errors = DaemonThreads.start("error", () -> send(shell.getErrorStream(), error));
    send(shell.getInputStream(), output);
    errors.join();
    return shell.waitFor();
  }

  private static void receive(Socket launcher, OutputStream pipe) {
    try (launcher;
        pipe) {
      InputStream in = launcher.getInputStream();
      byte[] buffer = new byte[16 << 10];
      for (int count; (count = in.read(buffer)) >= 0; ) {
        pipe.write(buffer, 0, count);
        pipe.flush();
      }
    } catch (IOException expected) {
      // The shell or the launcher has ended, and closing tells the other.
    }
  }

  /** Returns once the launcher has read it all, since the launcher stops when this process does. */
  private static void send(InputStream pipe, Socket launcher) {
    try (launcher;
        pipe) {
      pipe.transferTo(launcher.getOutputStream());
      launcher.shutdownOutput();
      launcher.getInputStream().readAllBytes();
    } catch (IOException expected) {
      // The launcher has ended, and the shell finds its pipe closed.
    }
  }
}
