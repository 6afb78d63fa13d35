package io.muster.bootstrap.launcher;

import io.muster.bootstrap.hosts.Host;
import java.net.InetAddress;

/**
 * A host that is ready to run the job's JVMs.
 *
 * @param isRemote false for the launcher's own host
 * @param classPath as that host sees it
 * @param launcherAddress where it reaches the launcher
 */
record Site(Host host, boolean isRemote, String classPath, InetAddress launcherAddress) {
  String name() {
    return host.name();
  }

  Site reachingLauncherAt(InetAddress address) {
    return new Site(host, isRemote, classPath, address);
  }
}
