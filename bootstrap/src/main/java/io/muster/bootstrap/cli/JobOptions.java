package io.muster.bootstrap.cli;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.hosts.Host;
import io.muster.bootstrap.hosts.Hostfile;
import io.muster.bootstrap.hosts.RankMapping;
import io.muster.bootstrap.launcher.JobSpec;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.process.UserOptions;
import io.muster.bootstrap.profile.ProfileReport;
import io.muster.bootstrap.program.Executable;
import io.muster.bootstrap.rendezvous.Addresses;
import io.muster.bootstrap.rendezvous.NodeOptions;
import io.muster.bootstrap.scheduler.Allocation;
import io.muster.bootstrap.ssh.Login;
import io.muster.bootstrap.ssh.Srun;
import io.muster.bootstrap.ssh.Ssh;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that starts a job. */
final class JobOptions {
  /** Finds the program, once the options are known to be good. */
  @FunctionalInterface
  interface Source {
    Executable resolve(Cache cache) throws IOException, InterruptedException;
  }

  @Option(
      names = {"-n", "-np"},
      paramLabel = "N",
      description = "How many ranks. With hosts, their slots by default.")
  @Nullable Integer ranks;

  @Option(names = "--ranks-per-jvm", paramLabel = "K", description = "Ranks in each JVM (1).")
  int ranksPerJvm = 1;

  @Option(
      names = "--link",
      paramLabel = "auto|tcp|pekko",
      description = "Between JVMs; auto is shared memory on one host and TCP across hosts.")
  @Nullable String link;

  @Option(names = "--hostfile", paramLabel = "FILE", description = "Hosts and their slots.")
  @Nullable String hostfile;

  @Option(names = "--hosts", paramLabel = "LIST", description = "Hosts, such as a:2,node[1-4].")
  @Nullable String hosts;

  @Option(names = "--oversubscribe", description = "Allow more ranks than the hosts have slots.")
  boolean oversubscribe;

  @Option(names = "--dry-run", description = "Print each rank's host, and start nothing.")
  boolean dryRun;

  @Option(names = "--spares", paramLabel = "S", description = "Warm JVMs for spawn and repair.")
  int spares;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "After this long, such as 90s, print who waits for what and end the job.")
  @Nullable String timeout;

  @Option(names = "--tag-output", description = "Start each line of output with its rank.")
  boolean tagOutput;

  @Option(names = "--trace", paramLabel = "FILE", description = "Write a timeline for Perfetto.")
  @Nullable String trace;

  @Option(names = "--profile", description = "At the end, print where the time went.")
  boolean profile;

  @Option(
      names = "--profile-to",
      paramLabel = "FILE",
      description = "Write that profile as a .html page, or as .json.")
  @Nullable Path profileFile;

  @Option(
      names = "--debug",
      paramLabel = "RANK[:PORT]",
      description = "That rank's JVM waits for a debugger on loopback (port 5005).")
  List<String> debugged = new ArrayList<>();

  @Option(
      names = "-J",
      paramLabel = "FLAG",
      description = "A flag for the JVMs, as in -J-Xmx2g; {rank} is a JVM's lowest rank.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(
      names = "-x",
      paramLabel = "NAME[=VALUE]",
      description = "An environment variable for every rank.")
  List<String> exports = new ArrayList<>();

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A muster.* setting.")
  List<String> choices = new ArrayList<>();

  @Option(
      names = "--ssh",
      paramLabel = "COMMAND",
      description = "Reaches other hosts ($MUSTER_SSH, or ssh; under Slurm, srun).")
  @Nullable String ssh;

  @Option(names = "--remote-java", paramLabel = "PATH", description = "java on other hosts.")
  @Nullable String remoteJava;

  /** Runs the job, or prints its layout; returns the exit status. */
  int launch(Invocation invocation, int defaultRanks, Source source, List<String> arguments)
      throws IOException, InterruptedException {
    Map<String, String> overrides = overrides();
    Settings settings = settings(overrides);
    Duration limit = timeLimit();
    within("--ranks-per-jvm", ranksPerJvm, 1);
    within("--spares", spares, 0);
    List<String> environment = exports.stream().map(JobOptions::export).toList();
    arguments.forEach(JobOptions::refuseDescriptor);
    jvmFlags.forEach(JobOptions::refuseDescriptor);
    Allocation allocation = new Allocation(System.getenv(), Addresses.hostName());
    List<Host> layout = layout(defaultRanks, allocation);
    Map<Integer, Integer> debugPorts = DebugPorts.parse(debugged, layout.size());
    if (dryRun) {
      StringBuilder lines = new StringBuilder();
      for (int rank = 0; rank < layout.size(); rank++) {
        lines.append(rank).append(' ').append(layout.get(rank).name()).append('\n');
      }
      System.out.print(lines);
      return ExitStatus.OK;
    }
    Cache cache = Cache.locate();
    return invocation.launch(
        new JobSpec(
            source.resolve(cache),
            arguments,
            layout,
            ranksPerJvm,
            spares,
            overrides,
            settings,
            jvmFlags,
            debugPorts,
            environment,
            tagOutput,
            limit,
            trace == null ? null : Path.of(trace),
            profile || profileFile != null ? new ProfileReport.Request(profile, profileFile) : null,
            logins(allocation, settings, environment),
            remoteJava),
        cache);
  }

  /**
   * Returns the JVM options that the ranks get from this command and from this host's variables.
   */
  UserOptions userOptions() {
    Map<String, String> environment = new HashMap<>(System.getenv());
    exports.forEach(given -> put(environment, export(given)));
    return new UserOptions(jvmFlags, environment);
  }

  private static String export(String given) {
    String name = given.split("=", 2)[0];
    if (!name.matches("[A-Za-z_][\\w.]*")) {
      throw LaunchException.usage("-x needs a variable's name, not '%s'".formatted(name));
    } else if (given.contains("=")) {
      return given;
    }
    String value = System.getenv(name);
    if (value == null) {
      throw LaunchException.usage(
          "-x %1$s: that variable is not set; export it, or write -x %1$s=VALUE".formatted(name));
    }
    return name + "=" + value;
  }

  /**
   * Refuses a path such as {@code /dev/fd/63}. In a rank's JVM it would name nothing, or one of
   * that JVM's own files.
   */
  private static void refuseDescriptor(String word) {
    if (word.contains("/fd/")
        && word.matches("(?s)(.*[=@:,]|-\\w)?/(dev|proc/self)/fd/([3-9]|[1-9]\\d+)")) {
      throw LaunchException.usage(
          "'%s' names a descriptor that only the launcher has open, as <(...) makes one; use a file, or standard input, which rank 0 reads"
              .formatted(word));
    }
  }

  private Function<Host, Login> logins(
      Allocation allocation, Settings settings, List<String> environment) {
    String chosen = ssh != null ? ssh : System.getenv("MUSTER_SSH");
    List<String> command = ShellWords.split(Objects.requireNonNullElse(chosen, "ssh"));
    return host -> {
      Integer cpus =
          chosen == null && host.user() == null ? allocation.slurmCpus().get(host.name()) : null;
      return cpus != null
          ? new Srun(host, cpus, environment)
          : new Ssh(command, host, settings.duration(Setting.SILENCE_TIMEOUT));
    };
  }

  private Map<String, String> overrides() {
    Map<String, String> overrides = new LinkedHashMap<>();
    choices.forEach(choice -> put(overrides, choice));
    if (link != null) {
      overrides.put(Setting.LINK.key(), link);
    }
    return overrides;
  }

  private Settings settings(Map<String, String> overrides) {
    Map<String, String> chosen = new LinkedHashMap<>();
    for (String flag : jvmFlags) {
      if (flag.startsWith("-Dmuster.")) {
        put(chosen, flag.substring("-D".length()));
      } else if (!flag.startsWith("-") && !flag.startsWith("@")) {
        throw LaunchException.usage("'%s' is no JVM flag; write -J-Xmx2g, say".formatted(flag));
      }
    }
    chosen.putAll(overrides);
    try {
      return NodeOptions.check(chosen);
    } catch (IllegalArgumentException e) {
      throw LaunchException.usage(String.valueOf(e.getMessage()));
    }
  }

  private static void put(Map<String, String> settings, String choice) {
    int equals = choice.indexOf('=');
    if (equals < 0) {
      throw LaunchException.usage(
          "the setting '%s' has no value; write KEY=VALUE".formatted(choice));
    }
    settings.put(choice.substring(0, equals), choice.substring(equals + 1));
  }

  private @Nullable Duration timeLimit() {
    try {
      return timeout == null ? null : Setting.parseDuration(timeout);
    } catch (IllegalArgumentException e) {
      throw LaunchException.usage(
          "--timeout cannot be '%s': %s".formatted(timeout, e.getMessage()));
    }
  }

  private List<Host> layout(int defaultRanks, Allocation allocation) {
    if (ranks != null) {
      within("-n", ranks, 1);
    }
    if (hostfile != null && hosts != null) {
      throw LaunchException.usage("give either --hostfile or --hosts, not both");
    }
    try {
      if (hostfile == null && hosts == null) {
        int count = Objects.requireNonNullElse(ranks, defaultRanks);
        return allocation
            .place(count)
            .orElse(Collections.nCopies(count, new Host(Addresses.hostName(), null, count)));
      }
      List<Host> listed =
          hostfile != null
              ? Hostfile.read(Path.of(hostfile))
              : Hostfile.parseList(Objects.requireNonNull(hosts));
      long slots = listed.stream().mapToLong(Host::slots).sum();
      int count = ranks != null ? ranks : within("-n, which is the hosts' slots,", slots, 1);
      return RankMapping.place(listed, count, oversubscribe);
    } catch (IllegalArgumentException e) {
      throw LaunchException.usage(String.valueOf(e.getMessage()));
    }
  }

  private static int within(String option, long value, int least) {
    if (value < least || value > RankMapping.MAX_RANKS) {
      throw LaunchException.usage(
          "%s must be from %s to %s, not %s"
              .formatted(option, least, RankMapping.MAX_RANKS, value));
    }
    return (int) value;
  }
}
