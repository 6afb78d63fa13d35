package io.muster.test.launch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The TCP ports of a process that a test started, as Linux shows them. */
public final class Sockets {
  private static final String LISTENING = "0A";

  private static final int GREETING_MILLIS = 300;

  private Sockets() {}

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Returns a loopback address for {@code Builder.cluster}, both of whose ports are free. */
  public static String freeClusterAddress() {
    while (true) {
      try (ServerSocket second = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          ServerSocket first =
              new ServerSocket(second.getLocalPort() - 1000, 1, InetAddress.getLoopbackAddress())) {
        return "127.0.0.1:" + first.getLocalPort();
      } catch (BindException expected) {
        // Another pair will do.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public static List<InetSocketAddress> listening(long pid) {
    Path process = Path.of("/proc", String.valueOf(pid));
    try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
      Set<String> open = new HashSet<>();
      for (Path descriptor : descriptors.toList()) {
        try {
          open.add(Files.readSymbolicLink(descriptor).toString());
        } catch (IOException expected) {
          // It was closed just now.
        }
      }
      List<InetSocketAddress> found = new ArrayList<>();
      for (String table : List.of("net/tcp", "net/tcp6")) {
        Path file = process.resolve(table);
        for (String row : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
          String[] fields = row.strip().split("\\s+", -1);
          if (fields[3].equals(LISTENING) && open.contains("socket:[" + fields[9] + "]")) {
            found.add(parse(fields[1]));
          }
        }
      }
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Tells Muster's own ports, which send a challenge, from the cluster's, where the caller begins.
   */
  static boolean greets(InetSocketAddress port) {
    try (Socket socket = new Socket(port.getAddress(), port.getPort())) {
      socket.setSoTimeout(GREETING_MILLIS);
      return socket.getInputStream().read() >= 0;
    } catch (IOException silent) {
      return false;
    }
  }

  private static InetSocketAddress parse(String field) throws IOException {
    int colon = field.indexOf(':');
    ByteBuffer address = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < colon; at += 8) {
      address.putInt(Integer.parseUnsignedInt(field, at, at + 8, 16));
    }
    return new InetSocketAddress(
        InetAddress.getByAddress(address.array()),
        Integer.parseInt(field.substring(colon + 1), 16));
  }
}
