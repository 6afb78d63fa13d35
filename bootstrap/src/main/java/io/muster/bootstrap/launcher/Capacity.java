package io.muster.bootstrap.launcher;

import io.muster.bootstrap.process.HostMemory;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.rendezvous.Addresses;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Keeps a mistyped count from filling a host with JVMs. */
final class Capacity {
  private static final long BYTES_PER_JVM = 128 << 20;
  private static final int ALWAYS_ALLOWED = 16;
  private static final int WHEN_UNKNOWN = 512;

  private Capacity() {}

  /** Returns how many JVMs a host may hold; throws {@link LaunchException} if the plan has more. */
  static int check(JobSpec plan) {
    Map<String, Integer> jvms = new HashMap<>();
    plan.founders().forEach(founder -> jvms.merge(founder.host().name(), 1, Integer::sum));
    int here = jvms.getOrDefault(Addresses.hostName(), 0) + plan.spares() / jvms.size();
    int limit = jvms.keySet().equals(Set.of(Addresses.hostName())) ? ofThisHost() : WHEN_UNKNOWN;
    jvms.forEach(
        (host, founders) -> {
          long needed = (long) founders + plan.spares() / jvms.size();
          if (needed > limit) {
            throw LaunchException.usage(
                "%s JVMs are too many for %s, which takes %s; put several ranks in each with --ranks-per-jvm"
                    .formatted(needed, host, limit));
          }
        });
    OpenFiles.check(here + jvms.size() - 1);
    return limit;
  }

  private static int ofThisHost() {
    long bytes = HostMemory.local().bytes();
    return bytes == Long.MAX_VALUE
        ? WHEN_UNKNOWN
        : (int) Math.max(ALWAYS_ALLOWED, bytes / BYTES_PER_JVM);
  }
}
