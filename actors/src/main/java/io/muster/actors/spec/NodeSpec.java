package io.muster.actors.spec;

import io.muster.actors.security.Secret;
import io.muster.actors.system.ClusterSpec;
import io.muster.actors.system.NodePorts;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.net.InetAddress;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code Node} starts from.
 *
 * @param jvm this JVM's index in the job
 * @param ranks the ranks it founds the job with; 0 for a spare or a newcomer
 * @param host this host's name, for people
 * @param classLoader finds the program's classes, and is its threads' context class loader
 * @param provided the local values that each rank begins with
 * @param peering null for a job in a single JVM, which opens no port
 * @param launcherPort null without a launcher
 * @param tracing whether to record events for {@code Node.drainTrace}
 */
public record NodeSpec(
    int jvm,
    int ranks,
    String host,
    Settings settings,
    ObjectCodec codec,
    ClassLoader classLoader,
    Map<Class<?>, Object> provided,
    @Nullable Peering peering,
    @Nullable LauncherPort launcherPort,
    boolean tracing) {

  public boolean linksByPekko() {
    return peering != null && settings.text(Setting.LINK).equals("pekko");
  }

  /**
   * Returns null unless this JVM is itself a member of the job's Pekko Cluster. Under the launcher
   * its host's agent is the member instead, except with the Pekko link.
   */
  public @Nullable ClusterSpec cluster() {
    return peering == null || (launcherPort != null && !linksByPekko())
        ? null
        : new ClusterSpec(
            jvm,
            peering.jvms(),
            peering.secret(),
            peering.address(),
            settings.duration(Setting.SILENCE_TIMEOUT),
            peering.ports(),
            launcherPort == null);
  }

  /**
   * How this JVM meets the others.
   *
   * @param jobId letters and digits that tell this job's files from another's
   * @param address bound, and given to peers
   * @param jvms how many JVMs found the job, which scales the cluster's timers
   * @param advertisedPort maps a bound port to the one that peers dial, so that a test can put a
   *     proxy in between and reset the connections; null outside tests
   */
  public record Peering(
      String jobId,
      Secret secret,
      InetAddress address,
      int jvms,
      @Nullable IntUnaryOperator advertisedPort,
      @Nullable NodePorts ports) {
    /** For a JVM that binds its own ports, wherever there is room. */
    public Peering(
        String jobId,
        Secret secret,
        InetAddress address,
        int jvms,
        @Nullable IntUnaryOperator advertisedPort) {
      this(jobId, secret, address, jvms, advertisedPort, null);
    }
  }
}
