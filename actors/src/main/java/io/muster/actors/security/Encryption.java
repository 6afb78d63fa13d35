package io.muster.actors.security;

import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;

/** What {@code muster.encrypt} means. The end that dials decides, and its handshake says so. */
public final class Encryption {
  private Encryption() {}

  /** Tells whether a connection runs under TLS. */
  public static boolean covers(Settings settings, boolean withinHost) {
    String mode = settings.text(Setting.ENCRYPT);
    return mode.equals("on") || (mode.equals("auto") && !withinHost);
  }

  /**
   * The same, for a peer that is known only by its address. One of this host's own addresses may
   * still lead elsewhere: in Kubernetes with IPVS, every node has each Service's address.
   */
  public static boolean coversUnknownPeer(Settings settings, InetAddress address) {
    return covers(settings, address.isLoopbackAddress());
  }

  /** Tells whether an address is this host's own. */
  public static boolean staysOnHost(InetAddress address) {
    try {
      return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
    } catch (SocketException e) {
      return false;
    }
  }
}
