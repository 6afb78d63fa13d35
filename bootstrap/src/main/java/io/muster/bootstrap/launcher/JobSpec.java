package io.muster.bootstrap.launcher;

import io.muster.bootstrap.hosts.Host;
import io.muster.bootstrap.profile.ProfileReport;
import io.muster.bootstrap.program.Executable;
import io.muster.bootstrap.ssh.Login;
import io.muster.runtime.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A job as the command line describes it.
 *
 * @param hosts each rank's host, in rank order
 * @param overrides the settings that every JVM is given
 * @param settings the settings as far as the launcher can know them
 * @param jvmFlags the user's, in which <code>{rank}</code> has not been replaced yet
 * @param debugPorts by rank, where its JVM waits for a debugger
 * @param environment further variables for the JVMs, as {@code NAME=VALUE}
 * @param logins the way to each other host
 */
public record JobSpec(
    Executable program,
    List<String> arguments,
    List<Host> hosts,
    int ranksPerJvm,
    int spares,
    Map<String, String> overrides,
    Settings settings,
    List<String> jvmFlags,
    Map<Integer, Integer> debugPorts,
    List<String> environment,
    boolean tagOutput,
    @Nullable Duration timeout,
    @Nullable Path trace,
    ProfileReport.@Nullable Request profile,
    Function<Host, Login> logins,
    @Nullable String remoteJava) {

  /** A JVM that the job starts with. */
  record Founder(Host host, List<Integer> rankIds) {}

  /** Packs neighbouring ranks on the same host into JVMs. */
  List<Founder> founders() {
    List<Founder> founders = new ArrayList<>();
    int first = 0;
    for (int next = 1; next <= hosts.size(); next++) {
      if (next == hosts.size()
          || next - first == ranksPerJvm
          || !hosts.get(next).name().equals(hosts.get(first).name())) {
        founders.add(new Founder(hosts.get(first), IntStream.range(first, next).boxed().toList()));
        first = next;
      }
    }
    return founders;
  }
}
