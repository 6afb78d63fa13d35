package io.muster.bootstrap.rendezvous;

import io.muster.actors.node.Node;
import io.muster.runtime.membership.RosterEntry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The seeds of a job from {@code Builder.cluster}, and what this JVM remembers of its members. */
final class ClusterSeeds implements Seeds {
  /**
   * For each endpoint of this process, the job that it was last cut off or evicted from. The entry
   * is removed when the endpoint is in a job again.
   */
  private static final Map<String, Parting> PARTINGS = new ConcurrentHashMap<>();

  private final String self;
  private final Supplier<Set<String>> lookUp;
  private final MemberFile file;
  private final Duration fileLifetime;
  private volatile Set<String> latest = Set.of();

  private record Parting(Set<String> members, Set<String> seeds) {}

  ClusterSeeds(String self, Supplier<Set<String>> lookUp, MemberFile file, Duration fileLifetime) {
    this.self = self;
    this.lookUp = lookUp;
    this.file = file;
    this.fileLifetime = fileLifetime;
  }

  @Override
  public Set<String> endpoints() {
    Set<String> seeds = lookUp.get();
    latest = seeds;
    return seeds;
  }

  /** A former member that has left the list of seeds is gone, as a deleted pod is. */
  @Override
  public Discovery.Past past(Set<String> seeds) {
    Parting parting = PARTINGS.get(self);
    if (parting == null) {
      return new Discovery.Past(file.read(fileLifetime), false);
    }
    Set<String> members = new TreeSet<>(parting.members());
    members.removeIf(member -> parting.seeds().contains(member) && !seeds.contains(member));
    return new Discovery.Past(members, true);
  }

  @Override
  public void onMembers(List<RosterEntry> roster, Set<String> seeds) {
    if (seeds.contains(self)) {
      Set<String> others = others(roster);
      others.removeAll(seeds);
      file.write(others);
    }
  }

  /** Remembers the members of this node's job if the node is put out of it. */
  void follow(Node node) {
    PARTINGS.remove(self);
    node.onClose(
        () -> {
          if (node.hasFailed()) {
            PARTINGS.put(self, new Parting(others(node.roster()), latest));
          }
        });
  }

  private Set<String> others(List<RosterEntry> roster) {
    Set<String> endpoints = new TreeSet<>();
    roster.forEach(entry -> endpoints.add(entry.endpoint()));
    endpoints.remove(self);
    return endpoints;
  }
}
