package io.muster.bootstrap.rendezvous;

import io.muster.JobFailedException;
import io.muster.actors.security.Encryption;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.io.IOException;
import java.math.BigInteger;
import java.net.DatagramSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * This host's name and addresses. Peers are given an address that a real connection has used, never
 * one looked up from the host's own name, which may be a loopback or a bridge's address.
 */
public final class Addresses {
  private static final String FOR_CONTAINERS = "(docker|br-|podman|virbr|lx[cd]br|cni|veth).*";

  private Addresses() {}

  /** Returns this host's name, without asking a name server where that can be avoided. */
  public static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException notLinux) {
      try {
        return InetAddress.getLocalHost().getHostName();
      } catch (UnknownHostException e) {
        return "localhost";
      }
    }
  }

  /** Returns the address that {@code muster.address} names on this host, or else the one given. */
  public static InetAddress choose(Settings settings, InetAddress otherwise) {
    String wanted = settings.text(Setting.ADDRESS);
    if (wanted.isEmpty()) {
      return otherwise;
    }
    String problem = "names no address of " + hostName();
    try {
      Optional<InetAddress> best =
          candidates(wanted).stream()
              .filter(address -> isOwn(address) && !address.isAnyLocalAddress())
              .min(
                  Comparator.comparing(InetAddress::isLinkLocalAddress)
                      .thenComparing(address -> !(address instanceof Inet4Address)));
      if (best.isPresent()) {
        return best.get();
      }
    } catch (IOException | NumberFormatException e) {
      problem += " (" + e.getMessage() + ")";
    }
    throw new JobFailedException(
        "%s '%s' %s; give one of its addresses, an interface, or a network such as 10.1.0.0/16"
            .formatted(Setting.ADDRESS.key(), wanted, problem));
  }

  private static List<InetAddress> candidates(String wanted) throws IOException {
    int slash = wanted.indexOf('/');
    if (slash >= 0) {
      byte[] network = InetAddress.getAllByName(wanted.substring(0, slash))[0].getAddress();
      int bits = Integer.parseInt(wanted.substring(slash + 1));
      return NetworkInterface.networkInterfaces()
          .flatMap(NetworkInterface::inetAddresses)
          .filter(address -> sharePrefix(address.getAddress(), network, bits))
          .toList();
    }
    NetworkInterface named = NetworkInterface.getByName(wanted);
    return named != null
        ? named.inetAddresses().toList()
        : Arrays.asList(InetAddress.getAllByName(wanted));
  }

  private static boolean sharePrefix(byte[] a, byte[] b, int bits) {
    return a.length == b.length
        && bits >= 0
        && new BigInteger(1, a).xor(new BigInteger(1, b)).bitLength() <= a.length * 8 - bits;
  }

  public static boolean isOwn(InetAddress address) {
    return Encryption.staysOnHost(address);
  }

  /** Asks the routing table from which address this host would reach another. Sends nothing. */
  public static Optional<InetAddress> toward(InetAddress peer) {
    try (DatagramSocket socket = new DatagramSocket(null)) {
      socket.connect(new InetSocketAddress(peer, 1));
      return Optional.of(socket.getLocalAddress()).filter(own -> !own.isAnyLocalAddress());
    } catch (SocketException noRoute) {
      return Optional.empty();
    }
  }

  /** Tells whether a name is this host's own, with or without its domain. */
  static boolean isOwnName(String name) {
    return name.split("\\.", -1)[0].equalsIgnoreCase(hostName().split("\\.", -1)[0]);
  }

  /**
   * Returns the address at which other hosts most likely reach this one, when there is no peer to
   * ask the routing table about: that of the first interface that is not for containers.
   */
  static Optional<InetAddress> outward() {
    try {
      List<InetAddress> found = new ArrayList<>();
      for (NetworkInterface each :
          NetworkInterface.networkInterfaces()
              .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
              .toList()) {
        if (each.isUp() && !each.isLoopback() && !each.getName().matches(FOR_CONTAINERS)) {
          each.inetAddresses().filter(address -> !address.isLinkLocalAddress()).forEach(found::add);
        }
      }
      return found.stream()
          .filter(Inet4Address.class::isInstance)
          .findFirst()
          .or(() -> found.stream().findFirst());
    } catch (SocketException noNetwork) {
      return Optional.empty();
    }
  }

  /** Reads an address written in digits, which needs no name server. */
  public static InetAddress parse(String literal) throws UnknownHostException {
    if (!literal.matches("[0-9.]+|[0-9a-fA-F.]*:[0-9a-fA-F:.]*(%.+)?")) {
      throw new UnknownHostException("'" + literal + "' is not an IP address");
    }
    return InetAddress.getAllByName(literal)[0];
  }
}
