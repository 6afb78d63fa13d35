package io.muster.bootstrap.launcher;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the command line asks of one JVM.
 *
 * @param flags the user's {@code -J} flags, and the one for {@code --debug}
 * @param debugAddress where {@code --debug} has it wait, on its own host
 */
record RankFlags(List<String> flags, @Nullable String debugAddress) {
  private static final String PLACEHOLDER = "{rank}";

  /**
   * A JVM has one debugger, at the port of its lowest debugged rank. A JVM that replaces a debugged
   * one has none, since the survivors would wait for somebody to attach.
   */
  static RankFlags of(JobSpec plan, int index, List<Integer> rankIds, boolean founder) {
    String rank = rankIds.isEmpty() ? "spare" + index : rankIds.get(0).toString();
    List<String> flags = new ArrayList<>();
    plan.jvmFlags().forEach(flag -> flags.add(flag.replace(PLACEHOLDER, rank)));
    List<Integer> ports =
        rankIds.stream().map(plan.debugPorts()::get).filter(Objects::nonNull).toList();
    if (ports.isEmpty() || !founder) {
      return new RankFlags(flags, null);
    }
    // The protocol has no authentication, so it must not listen on a network.
    String address = "127.0.0.1:" + ports.get(0);
    flags.add("-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,quiet=y,address=" + address);
    return new RankFlags(flags, address);
  }

  /**
   * Tells whether the JVM starts under a debugger, whether by {@code --debug} or by the user's own
   * flag.
   */
  boolean debugged() {
    return flags.stream()
        .anyMatch(flag -> flag.matches("-(agentlib:|Xrun)jdwp.*") && !flag.contains("suspend=n"));
  }
}
