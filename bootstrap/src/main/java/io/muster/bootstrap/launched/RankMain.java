package io.muster.bootstrap.launched;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.Line;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.rendezvous.Addresses;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * The main class of every JVM that the launcher starts. It connects to the launcher, and only then
 * calls the program's {@code main}, so that no program can outlive its launcher.
 *
 * <p>Its arguments are the launcher's address and port and the program's main class. The first line
 * of standard input is the secret; the rest is the program's.
 */
public final class RankMain {
  /** The system property that holds this JVM's index. */
  public static final String INDEX_PROPERTY = "io.muster.jvm";

  private RankMain() {}

  public static void main(String[] args) {
    LaunchedJvm jvm = null;
    try {
      jvm = connect(args[0], Integer.parseInt(args[1]));
    } catch (IOException | IllegalArgumentException e) {
      System.err.printf(
          "muster: %s cannot reach the launcher at %s port %s (%s); muster.address chooses the network%n",
          Addresses.hostName(), args[0], args[1], e.getMessage());
    }
    if (jvm == null) {
      System.exit(1);
      return;
    }
    try {
      MainMethod.call(args[2], jvm.arguments());
    } catch (MainMethod.MissingException e) {
      jvm.unusable(String.valueOf(e.getMessage()));
      System.exit(2);
    } catch (InvocationTargetException e) {
      jvm.mainThrew(e.getTargetException());
      System.exit(1);
    }
  }

  /** Returns null if the job has ended meanwhile, which the launcher reports. */
  private static @Nullable LaunchedJvm connect(String address, int port) throws IOException {
    Secret secret = readSecret();
    int index = Integer.getInteger(INDEX_PROPERTY, -1);
    InetSocketAddress launcher = new InetSocketAddress(Addresses.parse(address), port);
    Line line = Line.over(Handshake.dial(launcher, secret, FromJvm.PURPOSE));
    line.send(new FromJvm.Hello(index));
    if (line.receive(ToJvm.class, Tether.PATIENCE) instanceof ToJvm.Brief brief) {
      return LaunchedJvm.install(index, secret, brief, line);
    }
    return null;
  }

  private static Secret readSecret() throws IOException {
    // Unbuffered and left open: what follows the line belongs to the program and its children.
    InputStream in = new FileInputStream(FileDescriptor.in);
    byte[] line = new byte[256];
    int length = 0;
    for (int b = in.read(); b >= 0 && b != '\n' && length < line.length; b = in.read()) {
      line[length++] = (byte) b;
    }
    return Secret.of(new String(line, 0, length, US_ASCII));
  }
}
