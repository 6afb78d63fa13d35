package io.muster.actors.security;

import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;

/** What {@code muster.encrypt} means. The end that dials decides, and its handshake says so. */
public final class Encryption {
  private Encryption() {}

  /** Tells whether a connection runs under TLS. */
  public static boolean covers(Settings settings, boolean jobFromCluster, boolean withinHost) {
    String mode = settings.text(Setting.ENCRYPT);
    return mode.equals("on") || (mode.equals("auto") && jobFromCluster && !withinHost);
  }
}
