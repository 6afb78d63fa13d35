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
record ReadyHost(Host host, boolean isRemote, String classPath, InetAddress launcherAddress) {
  String name() {
    return host.name();
  }

  ReadyHost reachingLauncherAt(InetAddress address) {
    return new ReadyHost(host, isRemote, classPath, address);
  }
}
