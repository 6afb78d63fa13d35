package io.muster.bootstrap.rendezvous;

import io.muster.actors.system.ActorSystems;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and a port. The name is looked up at each use, since it may not exist yet. */
public record HostPort(String host, int port) {
  private static final Pattern FORM =
      Pattern.compile("(?:\\[([^\\s\\[\\]]+)]|([^\\s:\\[\\]/]+)):([0-9]{1,5})");

  /** Reads {@code host:port}; throws {@link IllegalArgumentException} for anything else. */
  public static HostPort parse(String text) {
    Matcher matcher = FORM.matcher(text.strip());
    int port = matcher.matches() ? Integer.parseInt(matcher.group(3)) : 0;
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException(
          "the address '%s' is not host:port or [IPv6]:port, with a port from 1 to 65535"
              .formatted(text));
    }
    return new HostPort(matcher.group(1) != null ? matcher.group(1) : matcher.group(2), port);
  }

  @SuppressWarnings("AddressSelection") // Every JVM must settle on the same one: the first.
  public InetSocketAddress resolve() throws UnknownHostException {
    return new InetSocketAddress(InetAddress.getByName(host), port);
  }

  /** Tells whether a host that resolves to loopback here means loopback everywhere. */
  boolean isWrittenAsLoopback() {
    return host.matches("(?i)localhost|[0-9.]+|.*:.*");
  }

  @Override
  public String toString() {
    return ActorSystems.bracketed(host) + ":" + port;
  }
}
