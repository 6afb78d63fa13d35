package io.muster.bootstrap.launcher;

import io.muster.actors.membership.Peer;
import io.muster.bootstrap.agent.Heartbeat;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.hosts.Host;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Tracks which of the job's hosts may run JVMs, and decides when a host is lost. A host is lost
 * only once its {@link Lease} is over, so that none of its JVMs can still be running. The other
 * agents then down its member of the cluster, and tell their own JVMs when the cluster has removed
 * it. Guarded by the {@link Supervisor}'s lock.
 */
final class Hosts {
  private final List<AgentProxy> agents = new ArrayList<>();
  private final JvmTable jvmTable;
  private final Consumer<Jvm> onLost;
  private boolean clusterAsked;

  /** {@code onLost} hears of each JVM that has gone with its host. */
  Hosts(List<ReadyHost> readyHosts, JvmTable jvmTable, Consumer<Jvm> onLost) {
    this.jvmTable = jvmTable;
    this.onLost = onLost;
    readyHosts.forEach(readyHost -> agents.add(new AgentProxy(agents.size(), readyHost)));
  }

  List<AgentProxy> all() {
    return Collections.unmodifiableList(agents);
  }

  AgentProxy of(Host host) {
    return agents.stream()
        .filter(agent -> agent.readyHost.name().equals(host.name()))
        .findFirst()
        .orElseThrow();
  }

  /** Has the agents form their cluster, once the job has formed. One host needs none. */
  void formCluster() {
    if (!clusterAsked && jvmTable.isFormed() && agents.size() > 1) {
      clusterAsked = true;
      List<Peer> members =
          agents.stream().map(agent -> agent.member).filter(Objects::nonNull).toList();
      agents.forEach(agent -> agent.send(new ToAgent.Form(members)));
    }
  }

  void ping(AgentProxy agent, long silenceMillis) {
    if (agent.readyHost.isRemote()) {
      agent.send(agent.lease.ping(System.nanoTime(), silenceMillis));
    }
  }

  void tick(long millis, long silenceMillis, long joinMillis) {
    for (AgentProxy agent : agents) {
      if (agent.lost || !agent.readyHost.isRemote()) {
        continue;
      }
      if (agent.line == null) {
        agent.startingMillis += millis;
        if (agent.startingMillis > joinMillis) {
          markForKill(agent, "did not reach the launcher " + Supervisor.within(joinMillis));
        }
      } else if (agent.lease.tick(millis)) {
        markForKill(agent, Heartbeat.unanswered(silenceMillis));
        lose(agent);
      } else if (!agent.lease.isAwaited()) {
        ping(agent, silenceMillis);
      }
    }
  }

  /**
   * Gives a host up: stops renewing its lease, and has its JVMs killed. If its agent still obeys,
   * the exits that it reports prove the deaths before the lease is over.
   */
  void markForKill(AgentProxy agent, String cause) {
    if (agent.cause != null) {
      return;
    }
    agent.cause = cause;
    agent.retired = true;
    agent.lease.revoke();
    jvmTable.liveOn(agent).forEach(jvm -> jvm.markForKill(cause));
    if (agent.readyHost.isRemote() && !jvmTable.isFormed()) {
      // No rank has started, and none will.
      lose(agent);
    }
  }

  /**
   * Takes a host out of the cluster if its last JVM is being ended. Otherwise its agent would go on
   * reporting other hosts as unreachable.
   */
  void retireIfEmpty(AgentProxy agent) {
    if (!agent.retired && jvmTable.liveOn(agent).stream().allMatch(jvm -> jvm.markedForKill)) {
      agent.retired = true;
      down(agent, List.of());
    }
  }

  private void lose(AgentProxy agent) {
    if (agent.lost) {
      return;
    }
    agent.lost = true;
    agent.finished = true;
    agent.disconnect.run();
    List<Jvm> there =
        jvmTable.all().stream().filter(jvm -> jvm.agent == agent && !jvm.ended).toList();
    down(
        agent,
        there.stream()
            .filter(jvm -> !jvm.gone && !jvm.left)
            .map(jvm -> new ToJvm.Dead(jvm.index, jvm.cause()))
            .toList());
    there.forEach(onLost);
  }

  private void down(AgentProxy agent, List<ToJvm.Dead> notices) {
    agents.stream()
        .filter(other -> other != agent)
        .forEach(other -> other.send(new ToAgent.Down(agent.index, notices)));
  }
}
