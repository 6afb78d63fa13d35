package io.muster.bootstrap.launcher;

import io.muster.bootstrap.hosts.Host;
import io.muster.bootstrap.process.Jdk;
import io.muster.bootstrap.ssh.Ssh;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A host that is ready to run the job's JVMs.
 *
 * @param ssh null for the launcher's own host
 * @param classPath as that host sees it
 * @param launcherAddress where its JVMs reach the launcher
 */
record Site(Host host, @Nullable Ssh ssh, Jdk jdk, String classPath, InetAddress launcherAddress) {
  String name() {
    return host.name();
  }

  boolean isRemote() {
    return ssh != null;
  }

  Site reachingLauncherAt(InetAddress address) {
    return new Site(host, ssh, jdk, classPath, address);
  }

  /** Returns the local command that runs this one on the host. */
  List<String> run(List<String> command) {
    return ssh == null ? command : ssh.run(command);
  }
}
