package io.muster.actors.system;

import io.muster.actors.security.Secret;
import java.net.InetAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Describes one member of the job's Pekko Cluster. The member is a host's agent, or else a JVM that
 * has no launcher or uses the Pekko link.
 *
 * @param index its number among the members
 * @param members how many found the cluster, which scales its timers
 * @param address bound, and given to the other members
 * @param silence {@code muster.silence-timeout}
 * @param resolves whether the cluster itself decides who goes, as it does without a launcher
 */
public record ClusterSpec(
    int index,
    int members,
    Secret secret,
    InetAddress address,
    Duration silence,
    @Nullable NodePorts ports,
    boolean resolves) {
  /** For a host's agent, which binds its own ports wherever there is room. */
  public ClusterSpec(int index, int members, Secret secret, InetAddress address, Duration silence) {
    this(index, members, secret, address, silence, null, false);
  }

  /** A member's role holds its index, since a later member may get a dead one's address. */
  public static final String ROLE_PREFIX = "member-";
}
